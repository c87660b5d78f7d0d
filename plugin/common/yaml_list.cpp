#include "common/yaml_list.hpp"

#include <yaml.h>

#include <memory>

#include "residual/error.hpp"

namespace residual::gst {
namespace {

constexpr std::size_t kMaxTextKiB = 64;
constexpr std::size_t kMaxExpandedMiB = 1;
constexpr int kMaxLevels = 32;

class Parser {
 public:
  /// Both must outlive it.
  Parser(const std::string& text, const std::string& example) : example_(example) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(text.data()),
                                 text.size());
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() { yaml_parser_delete(&parser_); }

  yaml_event_type_t next_event() {
    yaml_event_t event;
    if (yaml_parser_parse(&parser_, &event) == 0) fail();
    const yaml_event_type_t type = event.type;
    yaml_event_delete(&event);
    return type;
  }

  void load(yaml_document_t& document) {
    if (yaml_parser_load(&parser_, &document) == 0) fail();
  }

 private:
  [[noreturn]] void fail() const {
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    throw Error(parser_.problem + ("; expected the items of a YAML list, " + example_));
  }

  const std::string& example_;
  yaml_parser_t parser_;
};

[[noreturn]] void refuse_depth() {
  throw Error("the text is nested past the limit of " + std::to_string(kMaxLevels) + " levels");
}

/// Loading would take its time over a deep text, and overlook what follows a list that closes
/// early.
void check_outline(const std::string& list, const std::string& example) {
  Parser parser(list, example);
  int level = 0;
  int outermost = 0;
  for (auto event = parser.next_event(); event != YAML_STREAM_END_EVENT;
       event = parser.next_event()) {
    if (event == YAML_SEQUENCE_END_EVENT || event == YAML_MAPPING_END_EVENT) --level;
    if (event != YAML_SEQUENCE_START_EVENT && event != YAML_MAPPING_START_EVENT) continue;
    if (level == 0 && (event == YAML_MAPPING_START_EVENT || ++outermost > 1)) {
      throw Error("expected the items of one YAML list, " + example);
    }
    if (level++ > kMaxLevels) refuse_depth();
  }
}

/// Follows aliases, and stops as soon as a limit is passed.
YamlValue expand(yaml_document_t& document, int index, int level, std::size_t& bytes) {
  if (level > kMaxLevels) refuse_depth();
  const yaml_node_t& node = *yaml_document_get_node(&document, index);
  YamlValue value;
  const auto add = [&](int child) {
    value.children.push_back(expand(document, child, level + 1, bytes));
  };
  if (node.type == YAML_SCALAR_NODE) {
    value.scalar.assign(node.data.scalar.value, node.data.scalar.value + node.data.scalar.length);
  } else if (node.type == YAML_SEQUENCE_NODE) {
    value.kind = YamlValue::Kind::List;
    const auto& items = node.data.sequence.items;
    for (const auto* item = items.start; item != items.top; ++item) add(*item);
  } else {
    value.kind = YamlValue::Kind::Map;
    const auto& pairs = node.data.mapping.pairs;
    for (const auto* pair = pairs.start; pair != pairs.top; ++pair) {
      add(pair->key);
      add(pair->value);
    }
  }
  bytes += 2 + value.scalar.size();
  if (bytes > kMaxExpandedMiB << 20) {
    throw Error("its aliases expand past the limit of " + std::to_string(kMaxExpandedMiB) + " MiB");
  }
  return value;
}

}  // namespace

YamlValue parse_yaml_items(const std::string& text, const std::string& example) {
  if (text.size() > kMaxTextKiB << 10) {
    throw Error("the text is longer than the limit of " + std::to_string(kMaxTextKiB) + " KiB");
  }
  const std::string list = "[" + text + "\n]";  // The text may end in a comment.
  check_outline(list, example);
  yaml_document_t document;
  Parser(list, example).load(document);
  const std::unique_ptr<yaml_document_t, void (*)(yaml_document_t*)> owner(&document,
                                                                           yaml_document_delete);
  constexpr int kRoot = 1;
  std::size_t bytes = 0;
  return expand(document, kRoot, 0, bytes);
}

}  // namespace residual::gst
