#pragma once

#include <string>
#include <string_view>

namespace residual::gst {

/// A file of lines that is only ever appended to. Each call may throw Failure.
class RecordFile {
 public:
  /// An empty path, or "-", is standard output. `header` is written unless the file has lines.
  RecordFile(const std::string& path, std::string_view header);
  RecordFile(const RecordFile&) = delete;
  RecordFile& operator=(const RecordFile&) = delete;
  ~RecordFile();

  /// Unbuffered and in one write, so lines from several writers stay whole, and a crash loses none.
  void append(std::string_view lines);

 private:
  RecordFile(std::string name, int descriptor);

  const std::string name_;
  const int descriptor_;
};

}  // namespace residual::gst
