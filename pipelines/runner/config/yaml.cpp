// Builds YamlNodes from yaml-cpp's events. Its own tree would accept repeated keys, ignore merge
// keys, and expand aliases without limit.

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include "runner/config/node.hpp"

namespace residual::runner {
namespace {

constexpr std::size_t kMaxBytes = 1 << 20;
constexpr std::size_t kMaxLevels = 32;

std::string place_of(const std::string& file, const YAML::Mark& mark) {
  return file + ":" + std::to_string(mark.line + 1) + ":" + std::to_string(mark.column + 1);
}

/// Turns the alternating keys and values in `map.items` into entries. Keys that are written out
/// win over merged ones, and earlier merges over later ones.
void pair_up(YamlNode& map) {
  std::set<std::string> seen;
  std::vector<YamlNode::Pointer> merged;
  for (std::size_t i = 0; i < map.items.size(); i += 2) {
    const YamlNode::Pointer& key = map.items[i];
    const YamlNode::Pointer& value = map.items[i + 1];
    if (key->kind != YamlNode::Kind::Scalar) key->expected("a name as the key");
    if (!seen.insert(key->scalar).second) key->fail("the key '" + key->scalar + "' is repeated");
    if (key->scalar != "<<") {
      map.entries.push_back({key, value});
    } else {
      merged = value->kind == YamlNode::Kind::List ? value->items : std::vector{value};
    }
  }
  for (const YamlNode::Pointer& other : merged) {
    if (other->kind != YamlNode::Kind::Map) other->expected("a map to merge");
    for (const YamlNode::Entry& entry : other->entries) {
      if (seen.insert(entry.key->scalar).second) map.entries.push_back(entry);
    }
  }
  map.items.clear();
}

class Builder final : public YAML::EventHandler {
 public:
  explicit Builder(std::string file) : file_(std::move(file)) {}

  /// Null until a document has had content.
  YamlNode::Pointer root() const { return root_; }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // yaml-cpp does not get past a comma here, and finds empty documents for ever.
    if (std::exchange(document_start_, mark.pos) == mark.pos) {
      fail(mark, "invalid YAML: a comma outside brackets");
    }
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    open(YamlNode::Kind::Null, mark, "", anchor);
    // yaml-cpp marks a missing value at whatever follows it, which may be lines later.
    if (open_.size() > 1) {
      const YamlNode& parent = *open_[open_.size() - 2].node;
      const bool is_value = parent.kind == YamlNode::Kind::Map && parent.items.size() % 2 == 1;
      if (is_value) open_.back().node->place = parent.items.back()->place;
    }
    close();
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    YamlNode& node = open(YamlNode::Kind::Scalar, mark, tag, anchor);
    if (!g_utf8_validate(value.data(), static_cast<gssize>(value.size()), nullptr)) {
      node.fail("this is not Unicode text; save the file as UTF-8");
    }
    node.scalar = value;
    grow(mark, value.size(), 0);
    close();
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) fail(mark, "an alias cannot be used inside its own anchor");
    grow(mark, target->second.bytes, target->second.levels);
    append(target->second);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(YamlNode::Kind::List, mark, tag, anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(YamlNode::Kind::Map, mark, tag, anchor);
  }
  void OnMapEnd() override {
    pair_up(*open_.back().node);
    close();
  }

 private:
  /// A node, and its size with aliases expanded.
  struct Subtree {
    std::shared_ptr<YamlNode> node;
    YAML::anchor_t anchor;
    std::size_t bytes_before;
    std::size_t bytes;
    std::size_t levels;
  };

  [[noreturn]] void fail(const YAML::Mark& mark, const std::string& problem) const {
    throw ConfigError(place_of(file_, mark) + ": " + problem);
  }

  void grow(const YAML::Mark& mark, std::size_t bytes, std::size_t levels) {
    bytes_ += bytes;
    if (bytes_ > kMaxBytes) fail(mark, "with aliases expanded, this is over the limit of 1 MiB");
    const bool in_scalar = !open_.empty() && open_.back().levels == 0;
    if (!in_scalar && open_.size() + levels > kMaxLevels) {
      fail(mark, "this is nested deeper than the limit of 32 levels");
    }
  }

  YamlNode& open(YamlNode::Kind kind, const YAML::Mark& mark, const std::string& tag,
                 YAML::anchor_t anchor) {
    if (root_ && kind != YamlNode::Kind::Null)
      fail(mark, "expected one YAML document, found another");
    if (tag.size() > 1 && !starts_with(tag, "tag:yaml.org,")) {
      fail(mark, "tags are not supported; put quotes around text that starts with '!'");
    }
    const std::size_t levels = kind == YamlNode::Kind::List || kind == YamlNode::Kind::Map ? 1 : 0;
    const std::size_t before = bytes_;
    grow(mark, 1, levels);
    auto node = std::make_shared<YamlNode>();
    node->kind = kind;
    node->place = place_of(file_, mark);
    return *open_.emplace_back(Subtree{node, anchor, before, 0, levels}).node;
  }

  void close() {
    Subtree done = std::move(open_.back());
    open_.pop_back();
    done.bytes = bytes_ - done.bytes_before;
    if (done.anchor != YAML::NullAnchor) anchors_.insert_or_assign(done.anchor, done);
    append(done);
  }

  void append(const Subtree& child) {
    if (!open_.empty()) {
      open_.back().node->items.push_back(child.node);
      open_.back().levels = std::max(open_.back().levels, child.levels + 1);
    } else if (child.node->kind != YamlNode::Kind::Null) {
      root_ = child.node;
    }
  }

  std::string file_;
  std::vector<Subtree> open_;
  std::map<YAML::anchor_t, Subtree> anchors_;
  std::size_t bytes_ = 0;
  int document_start_ = -1;
  YamlNode::Pointer root_;
};

std::string read_file(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string bytes;
  for (char byte = 0; bytes.size() <= kMaxBytes && stream.get(byte);) bytes += byte;
  if (!stream.is_open() || stream.bad()) {
    throw ConfigError(file.string() + ": cannot read it: " + g_strerror(errno));
  }
  if (bytes.size() > kMaxBytes) throw ConfigError(file.string() + ": over the limit of 1 MiB");
  return bytes;
}

/// yaml-cpp does not take a lone CR as a line end, and it lets an open quote swallow the rest of a
/// file unless a document marker follows. UTF-16 is left to it as it is.
std::string prepare(std::string bytes) {
  if (!g_utf8_validate(bytes.data(), static_cast<gssize>(bytes.size()), nullptr)) return bytes;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (bytes[i] == '\r' && bytes[i + 1] != '\n') bytes[i] = '\n';
  }
  return bytes + "\n---\n";
}

/// The parser's complaint, without the text that it may quote, and with the usual cause.
std::string explain(const YAML::Exception& error, const std::string& bytes) {
  if (error.msg == YAML::ErrorMsg::DOC_IN_SCALAR) return "a quote above here is never closed";
  std::istringstream lines(bytes);
  std::string line;
  for (int i = 0; i <= error.mark.line; ++i) std::getline(lines, line);

  std::string problem = "invalid YAML: " + error.msg.substr(0, error.msg.find(": "));
  const auto hint = [&](const char* pattern, const std::string& text, const char* advice) {
    if (matches(pattern, text)) problem += advice;
  };
  hint(R"([{[].*\$\{)", line, "; inside braces, put quotes around ${NAME}");
  hint("\t", line, "; indent with spaces, not tabs");
  hint("^```", line, "; remove the Markdown fence");
  hint(R"(\xC2\xA0)", bytes,
       "; the file has a no-break space, which YAML does not take as a space");
  return problem;
}

}  // namespace

YamlNode::Pointer read_yaml(const std::filesystem::path& file) {
  const std::string bytes = prepare(read_file(file));
  std::istringstream stream(bytes);
  Builder builder(file);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    throw ConfigError(place_of(file, error.mark) + ": " + explain(error, bytes));
  }
  if (!builder.root()) throw ConfigError(file.string() + ":1:1: the file has no settings");
  return builder.root();
}

}  // namespace residual::runner
