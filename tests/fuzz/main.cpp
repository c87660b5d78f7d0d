// Feeds a target from libFuzzer, or else from the files in the directories that are named.

#include <cstdint>
#include <iostream>

#include "fuzz/target.hpp"

#ifdef RESIDUAL_LIBFUZZER

extern "C" __attribute__((visibility("default"))) int LLVMFuzzerTestOneInput(
    const std::uint8_t* data, std::size_t size) {
  residual::fuzz::try_input(std::string(data, data + size));
  return 0;
}

#else

int main(int argc, char** argv) {
  int inputs = 0;
  for (int i = 1; i < argc; ++i) {
    for (const auto& entry : std::filesystem::directory_iterator(argv[i])) {
      std::cerr << entry.path().string() << '\n';
      std::ifstream file(entry.path(), std::ios::binary);
      residual::fuzz::try_input({std::istreambuf_iterator<char>(file), {}});
      ++inputs;
    }
  }
  return inputs > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

#endif
