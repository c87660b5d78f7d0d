// An exception must be resumed by the unwinder that threw it, which is the one libstdc++ is bound
// to. Debian's and Ubuntu's GStreamer brings libunwind, which also defines _Unwind_Resume. In a
// process that had libstdc++ and libgcc before it, such as Python after `import numpy`, a library
// loaded later gets libunwind's while libstdc++ keeps libgcc's, and any exception then aborts the
// process. Our shared libraries are linked with --wrap=_Unwind_Resume, so that they come here
// instead.

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <cstring>

extern "C" void __real__Unwind_Resume(_Unwind_Exception* exception);

namespace {

using Resume = void (*)(_Unwind_Exception*);

enum Loaded { kLibstdcxx = 1, kLibgcc = 2 };

/// Adds a library to the set of those that were loaded before libunwind, or stops at that.
int note_until_libunwind(dl_phdr_info* library, std::size_t /*size*/, void* loaded) noexcept {
  const auto is = [&](const char* name) {
    return std::strstr(library->dlpi_name, name) != nullptr;
  };
  if (is("/libstdc++.so")) *static_cast<int*>(loaded) |= kLibstdcxx;
  if (is("/libgcc_s.so")) *static_cast<int*>(loaded) |= kLibgcc;
  return is("/libunwind.so") ? 1 : 0;
}

Resume find_resume() noexcept {
  void* libgcc = dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_NOLOAD);
  int loaded = 0;
  dl_iterate_phdr(note_until_libunwind, &loaded);
  if (libgcc == nullptr || loaded != (kLibstdcxx | kLibgcc)) return __real__Unwind_Resume;
  return reinterpret_cast<Resume>(dlsym(libgcc, "_Unwind_Resume"));
}

}  // namespace

extern "C" void __wrap__Unwind_Resume(_Unwind_Exception* exception) {
  static const Resume resume = find_resume();
  resume(exception);
}
