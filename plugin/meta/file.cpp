// A file of records that only ever grows by whole ones.

#include <fcntl.h>
#include <gst/residual/residual.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <optional>
#include <string_view>

struct _GstResidualFile {
  gchar* name;
  int descriptor;
  const char* header;   ///< Empty for JSON Lines.
  bool lacks_header;    ///< An empty file does too, whatever this says.
  const char* closing;  ///< What ends the last line, if that is torn.
};

namespace {

constexpr off_t kLongestRow = 1 << 17;

gboolean fail(const GstResidualFile& file, const char* verb, int cause, GError** error) {
  g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause), "cannot %s %s: %s", verb,
              file.name, g_strerror(cause));
  return FALSE;
}

/// Empty for a pipe, a terminal or a device.
std::optional<off_t> size_of(const GstResidualFile& file) {
  struct stat status = {};
  const bool is_regular = fstat(file.descriptor, &status) == 0 && S_ISREG(status.st_mode);
  return is_regular ? std::optional(status.st_size) : std::nullopt;
}

/// In CSV, an open quote would take in the rows after it.
const char* closing_for(const GstResidualFile& file, std::string_view text) {
  text.remove_prefix(text.rfind('\n') + 1);
  if (text.empty()) return "";
  const bool is_csv = *file.header != '\0';
  return is_csv && std::count(text.begin(), text.end(), '"') % 2 != 0 ? "\"\n" : "\n";
}

/// Finds out how a file that has lines starts and ends. Returns 0, or why it cannot be read.
int read_back(GstResidualFile& file, const char* path, off_t size) {
  const int reader = open(path, O_RDONLY | O_CLOEXEC);
  if (reader < 0) return errno;
  g_autofree auto* buffer = g_new(char, kLongestRow);
  const auto read_from = [&](off_t offset) {
    const ssize_t count = pread(reader, buffer, kLongestRow, offset);
    return std::string_view(buffer, std::max<ssize_t>(count, 0));
  };
  file.lacks_header = read_from(0).rfind(file.header, 0) != 0;
  file.closing = closing_for(file, read_from(std::max<off_t>(size - kLongestRow, 0)));
  close(reader);
  return 0;
}

/// Rows under another header would be read as its columns. But standard output may be a log, and
/// is never refused.
bool follow_on(GstResidualFile& file, const char* path, bool is_standard_output, off_t size,
               GError** error) {
  const int cause = read_back(file, is_standard_output ? "/dev/stdout" : path, size);
  if (is_standard_output || *file.header == '\0') return true;
  if (cause != 0) return fail(file, "read the header of", cause, error);
  if (!file.lacks_header) return true;
  g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
              "cannot append to %s: its first line is not the CSV header; move it away", path);
  return false;
}

/// Returns how much was written. If that is not all, errno says why.
std::size_t write_all(int descriptor, std::string_view text) {
  std::size_t done = 0;
  while (done < text.size()) {
    const ssize_t count = write(descriptor, text.data() + done, text.size() - done);
    if (count >= 0) {
      done += count;
    } else if (errno == EAGAIN) {  // Whoever shares standard output has made it non-blocking.
      pollfd room = {descriptor, POLLOUT, 0};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      break;
    }
  }
  return done;
}

/// Removes the start of a record that found no room, unless another writer has come after it.
bool take_back(const GstResidualFile& file, std::optional<off_t> size_before, off_t written) {
  return size_before && size_of(file) == *size_before + written &&
         ftruncate(file.descriptor, *size_before) == 0 && lseek(file.descriptor, 0, SEEK_END) >= 0;
}

}  // namespace

GstResidualFile* gst_residual_file_open(const gchar* path, GstResidualFileFlags flags,
                                        GError** error) {
  g_return_val_if_fail(path != nullptr, nullptr);
  const bool is_standard_output = g_str_equal(path, "-");
  const int access = (flags & GST_RESIDUAL_FILE_HOLD_FIFO) != 0 ? O_RDWR : O_WRONLY;
  g_autoptr(GstResidualFile) file = g_new0(GstResidualFile, 1);
  file->name = g_strdup(is_standard_output ? "standard output" : path);
  file->header = (flags & GST_RESIDUAL_FILE_CSV) != 0 ? gst_residual_csv_header() : "";
  file->closing = "";
  file->descriptor = is_standard_output ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                        : open(path, access | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (file->descriptor < 0) {
    fail(*file, "open", errno, error);
    return nullptr;
  }
  const std::optional<off_t> size = size_of(*file);
  file->lacks_header = !size;
  if (size > 0 && !follow_on(*file, path, is_standard_output, *size, error)) return nullptr;
  return g_steal_pointer(&file);
}

gboolean gst_residual_file_append(GstResidualFile* file, const gchar* lines, GError** error) {
  g_return_val_if_fail(file != nullptr && lines != nullptr, FALSE);
  // Asked each time, because logrotate's copytruncate empties a file without notice.
  const std::optional<off_t> size = size_of(*file);
  if (size == 0) file->closing = "";
  const char* header = size == 0 || file->lacks_header ? file->header : "";
  g_autofree gchar* joined = g_strconcat(file->closing, header, lines, nullptr);
  const std::string_view text = joined;

  const std::size_t written = write_all(file->descriptor, text);
  if (written == text.size()) {
    file->lacks_header = false;
    file->closing = "";
    return TRUE;
  }
  const int cause = errno;
  if (written > 0 && !take_back(*file, size, static_cast<off_t>(written))) {
    file->closing = closing_for(*file, text.substr(0, written));
  }
  return fail(*file, "write", cause, error);
}

gboolean gst_residual_file_sync(GstResidualFile* file, GError** error) {
  g_return_val_if_fail(file != nullptr, FALSE);
  return !size_of(*file) || fdatasync(file->descriptor) == 0 || fail(*file, "write", errno, error);
}

void gst_residual_file_close(GstResidualFile* file) {
  if (file == nullptr) return;
  if (file->descriptor >= 0) close(file->descriptor);
  g_free(file->name);
  g_free(file);
}
