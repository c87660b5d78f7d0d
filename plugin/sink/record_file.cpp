#include "sink/record_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <utility>

#include "common/failure.hpp"

namespace residual::gst {
namespace {

[[noreturn]] void fail(GstResourceError code, const char* action, const std::string& name) {
  const int cause = errno;
  throw Failure(cause == ENOSPC ? GST_RESOURCE_ERROR_NO_SPACE_LEFT : code,
                action + name + ": " + g_strerror(cause));
}

bool is_standard_output(const std::string& path) {
  return path.empty() || path == "-";
}

int open_for_appending(const std::string& path) {
  const int descriptor = is_standard_output(path)
                             ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                             : open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) fail(GST_RESOURCE_ERROR_OPEN_WRITE, "cannot open ", path);
  return descriptor;
}

bool ends_mid_line(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  char last = '\n';
  file.seekg(-1, std::ios::end).get(last);
  return last != '\n';
}

}  // namespace

RecordFile::RecordFile(std::string name, int descriptor)
    : name_(std::move(name)), descriptor_(descriptor) {}

RecordFile::RecordFile(const std::string& path, std::string_view header)
    : RecordFile(is_standard_output(path) ? "standard output" : path, open_for_appending(path)) {
  struct stat status = {};
  const bool has_lines =
      fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
  if (!has_lines) append(header);
  // A full disk or a power cut may have left half a line, which must not spoil the next.
  if (has_lines && !is_standard_output(path) && ends_mid_line(path)) append("\n");
}

RecordFile::~RecordFile() {
  close(descriptor_);
}

void RecordFile::append(std::string_view lines) {
  while (!lines.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor_, lines.data(), lines.size()));
    if (written < 0) fail(GST_RESOURCE_ERROR_WRITE, "cannot write to ", name_);
    lines.remove_prefix(written);
  }
}

}  // namespace residual::gst
