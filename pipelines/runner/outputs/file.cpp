// JSON Lines and CSV.

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "runner/outputs/spool.hpp"

namespace residual::runner {
namespace {

constexpr off_t kLongestRow = 1 << 17;

/// A file of lines that only ever grows by whole records.
class LineFile final : public Destination {
 public:
  LineFile(std::filesystem::path path, std::string header)
      : path_(std::move(path)), header_(std::move(header)) {
    open();
  }
  LineFile(const LineFile&) = delete;
  LineFile& operator=(const LineFile&) = delete;
  ~LineFile() override { release(); }

  void request_reopen() { reopen_ = true; }

  bool tend() override {
    if (reopen_.exchange(false)) release();
    if (descriptor_ < 0) open();
    return false;
  }

  void deliver(const Item& item) override {
    if (descriptor_ < 0) open();
    // Asked each time, because logrotate's copytruncate empties a file without notice.
    const std::optional<off_t> size = regular_size();
    const bool is_first = size ? *size == 0 : !written_;
    append(is_first ? header_ + item.text : preamble_ + item.text, size);
    written_ = true;
    preamble_.clear();
  }

  void finish() override {
    if (regular_size() && fdatasync(descriptor_) != 0) throw DestinationGone(problem("write"));
  }

 private:
  bool is_standard_output() const { return path_ == FileConfig::kStandardOutput; }

  std::string problem(const std::string& verb, int error = errno) const {
    return "cannot " + verb + " " + (is_standard_output() ? "standard output" : path_.string()) +
           ": " + g_strerror(error);
  }

  std::optional<off_t> regular_size() const {
    struct stat file {};
    const bool is_regular = fstat(descriptor_, &file) == 0 && S_ISREG(file.st_mode);
    return is_regular ? std::optional(file.st_size) : std::nullopt;
  }

  std::string read_at(off_t offset, std::size_t length) const {
    std::string bytes(length, '\0');
    bytes.resize(std::max<ssize_t>(pread(descriptor_, bytes.data(), length, offset), 0));
    return bytes;
  }

  void open() {
    std::error_code reported_by_open;
    std::filesystem::create_directories(path_.parent_path(), reported_by_open);
    descriptor_ = is_standard_output()
                      ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                      : ::open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (descriptor_ < 0) throw std::runtime_error(problem("open"));

    const off_t size = regular_size().value_or(0);
    if (size == 0 || is_standard_output()) return;
    if (read_at(0, header_.size()) != header_) {
      release();
      throw std::runtime_error("cannot append to " + path_.string() +
                               ": its first line is not the CSV header; move it away");
    }
    const off_t tail = std::min(size, kLongestRow);
    preamble_ = closing_for(read_at(size - tail, tail));
  }

  /// A kill or a power cut can leave half a line, which must not spoil the next. In CSV, which has
  /// a header, an open quote would take in the rows after it.
  std::string closing_for(std::string_view text) const {
    text.remove_prefix(text.rfind('\n') + 1);
    if (text.empty()) return "";
    return !header_.empty() && std::count(text.begin(), text.end(), '"') % 2 != 0 ? "\"\n" : "\n";
  }

  void release() {
    if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
  }

  void append(std::string_view text, std::optional<off_t> size_before) {
    const std::string_view whole = text;
    while (!text.empty()) {
      const ssize_t count = ::write(descriptor_, text.data(), text.size());
      if (count >= 0) {
        text.remove_prefix(count);
      } else if (const int error = errno; error == EPIPE) {
        throw DestinationGone(problem("write"));
      } else if (error == EAGAIN) {  // Whoever shares standard output has made it non-blocking.
        pollfd room{descriptor_, POLLOUT, 0};
        poll(&room, 1, -1);
      } else if (error != EINTR) {
        const std::string_view sent = whole.substr(0, whole.size() - text.size());
        if (!sent.empty() && (!size_before || ftruncate(descriptor_, *size_before) != 0)) {
          preamble_ = closing_for(sent);
        }
        throw std::runtime_error(problem("write", error));
      }
    }
  }

  const std::filesystem::path path_;
  const std::string header_;
  std::string preamble_;
  int descriptor_ = -1;
  bool written_ = false;
  std::atomic<bool> reopen_ = false;
};

struct Format {
  const char* name;
  std::string header;
  gchar* (*write_result)(GstResidualResult*, GstResidualRecordFlags);
  gchar* (*write_alarm)(const gchar* camera, const gchar* alarm);
  const char* terminator;
};

class FileOutput final : public Spool {
 public:
  FileOutput(Format format, bool tiles, std::shared_ptr<LineFile> file)
      : Spool(format.name, file),
        format_(std::move(format)),
        tiles_(tiles),
        file_(std::move(file)) {}

  void write(const Record& record) override {
    const std::string text =
        take(record.result != nullptr ? format_.write_result(record.result, record.flags(tiles_))
                                      : format_.write_alarm(record.camera.c_str(), kStalled));
    push({text + format_.terminator, {}, !record.is_live()}, record.wait_until);
  }

  void reopen() override { file_->request_reopen(); }

 private:
  const Format format_;
  const bool tiles_;
  const std::shared_ptr<LineFile> file_;
};

std::shared_ptr<Output> open_file(const Format& format, const FileConfig& config) {
  return std::make_shared<FileOutput>(format, config.tiles,
                                      std::make_shared<LineFile>(config.path, format.header));
}

}  // namespace

std::shared_ptr<Output> open_jsonl(const FileConfig& config) {
  return open_file({"jsonl", "", gst_residual_result_to_json, gst_residual_alarm_to_json, "\n"},
                   config);
}

std::shared_ptr<Output> open_csv(const FileConfig& config) {
  return open_file(
      {"csv", gst_residual_csv_header(), gst_residual_result_to_csv, gst_residual_alarm_to_csv, ""},
      config);
}

}  // namespace residual::runner
