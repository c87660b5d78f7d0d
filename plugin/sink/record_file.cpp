#include "sink/record_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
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

/// Rows under another file's header would be read as its columns.
void require_header(const std::string& path, std::string_view header) {
  std::string start(header.size(), '\0');
  std::ifstream(path, std::ios::binary)
      .read(start.data(), static_cast<std::streamsize>(start.size()));
  if (start != header) {
    throw Failure(
        GST_RESOURCE_ERROR_OPEN_WRITE,
        "cannot append to " + path + ": its first line is not the CSV header; move it away");
  }
}

/// What ends the file's last line, if it is torn. In CSV, an open quote would take in later rows.
std::string closing_for(const std::string& path, off_t size, bool is_csv) {
  constexpr off_t kLongestRow = 1 << 17;
  std::ifstream file(path, std::ios::binary);
  file.seekg(std::max<off_t>(size - kLongestRow, 0));
  std::string line(std::istreambuf_iterator<char>(file), {});
  line.erase(0, line.rfind('\n') + 1);
  if (line.empty()) return "";
  return is_csv && std::count(line.begin(), line.end(), '"') % 2 != 0 ? "\"\n" : "\n";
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
  if (has_lines && !is_standard_output(path)) {
    require_header(path, header);
    // A full disk or a power cut may have left half a line, which must not spoil the next.
    append(closing_for(path, status.st_size, !header.empty()));
  }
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
