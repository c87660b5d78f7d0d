#include "camera/lone_key_frames.hpp"

#include <cstdint>
#include <string>

#include "camera/hooks.hpp"
#include "common/bytes.hpp"

// The syntax is that of ITU-T H.264, section 7.3, and the names in comments are its own.
namespace residual::runner {
namespace {

constexpr int kSliceUnit = 1;  // Of any picture but an IDR, whose number is 0 already.

/// A NAL unit without the bytes that keep it from looking like a start code. Past its end it reads
/// as ones, which ends every code, and cannot be written.
class UnitBits {
 public:
  explicit UnitBits(std::string_view unit) {
    int zeros = 0;
    for (const char byte : unit) {
      if (zeros < 2 || byte != 3) bytes_ += byte;
      zeros = byte == 0 ? zeros + 1 : 0;
    }
  }

  std::uint32_t read(int bits) {
    std::uint32_t value = 0;
    for (; bits > 0; --bits, ++at_) {
      value = value << 1 | (at_ / 8 >= bytes_.size() || (bytes_[at_ / 8] & mask()) != 0);
    }
    return value;
  }

  /// An Exp-Golomb code.
  std::uint32_t read_code() {
    int zeros = 0;
    while (zeros < 31 && read(1) == 0) ++zeros;
    return (1U << zeros) - 1 + read(zeros);
  }

  void clear(int bits) {
    for (; bits > 0 && at_ / 8 < bytes_.size(); --bits, ++at_) {
      bytes_[at_ / 8] = static_cast<char>(bytes_[at_ / 8] & ~mask());
    }
  }

  std::string unit() const {
    std::string escaped;
    int zeros = 0;
    for (const char byte : bytes_) {
      if (zeros == 2 && static_cast<std::uint8_t>(byte) <= 3) {
        escaped += '\3';
        zeros = 0;
      }
      escaped += byte;
      zeros = byte == 0 ? zeros + 1 : 0;
    }
    return zeros == 2 ? escaped + '\3' : escaped;
  }

 private:
  int mask() const { return 0x80 >> at_ % 8; }

  std::string bytes_;
  std::size_t at_ = 8;  // In bits, and past the unit's header.
};

void skip_scaling_list(UnitBits& bits, int size) {
  std::uint8_t scale = 8;
  for (int i = 0; i < size && scale != 0; ++i) {
    const std::uint32_t code = bits.read_code();
    scale += code % 2 == 1 ? code / 2 + 1 : 0 - code / 2;
  }
}

/// The width of frame_num, from a sequence parameter set. It is 0 if that is no help.
int frame_number_bits(UnitBits bits) {
  const std::uint32_t profile = bits.read(8);
  bits.read(16);     // The constraints and the level.
  bits.read_code();  // seq_parameter_set_id
  if (profile != 66 && profile != 77 && profile != 88) {
    const bool is_444 = bits.read_code() == 3;
    if (is_444 && bits.read(1) == 1) return 0;  // libav cannot decode separate colour planes.
    bits.read_code();                           // The depths of luma and chroma.
    bits.read_code();
    bits.read(1);  // qpprime_y_zero_transform_bypass_flag
    const int lists = bits.read(1) == 0 ? 0 : is_444 ? 12 : 8;
    for (int i = 0; i < lists; ++i) {
      if (bits.read(1) == 1) skip_scaling_list(bits, i < 6 ? 16 : 64);
    }
  }
  const std::uint32_t beyond_four = bits.read_code();
  return beyond_four <= 12 ? static_cast<int>(beyond_four) + 4 : 0;
}

template <typename Use>
void with_bytes(GstBuffer* buffer, Use use) {
  GstMapInfo map;
  if (buffer == nullptr || !gst_buffer_map(buffer, &map, GST_MAP_READ)) return;
  use(std::string_view(reinterpret_cast<const char*>(map.data), map.size));
  gst_buffer_unmap(buffer, &map);
}

class Renumberer {
 public:
  /// h264parse gives libav units with a length in front, and the parameter sets in the caps.
  void on_caps(const GstCaps* caps) {
    number_bits_ = 0;
    const GValue* value = gst_structure_get_value(gst_caps_get_structure(caps, 0), "codec_data");
    if (value == nullptr || !GST_VALUE_HOLDS_BUFFER(value)) return;
    with_bytes(gst_value_get_buffer(value), [this](std::string_view record) {
      const bool has_one_sequence = record.size() > 8 && (record[5] & 31) == 1;
      if (!has_one_sequence || (record[4] & 3) + 1 != kLengthBytes) return;
      const auto size = read_big_endian<std::uint16_t>(&record[6]);
      number_bits_ = frame_number_bits(UnitBits(record.substr(8, size)));
    });
  }

  void on_frame(GstPadProbeInfo* info) const {
    std::string changed;
    with_bytes(GST_PAD_PROBE_INFO_BUFFER(info), [&](auto frame) { changed = renumbered(frame); });
    if (changed.empty()) return;
    GstBuffer* frame = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(info));
    gst_buffer_replace_all_memory(frame, gst_allocator_alloc(nullptr, changed.size(), nullptr));
    gst_buffer_fill(frame, 0, changed.data(), changed.size());
    info->data = frame;
  }

 private:
  static constexpr int kLengthBytes = 4;

  /// It is empty if the frame should stay as it is.
  std::string renumbered(std::string_view frame) const {
    std::string result;
    bool has_slice = false;
    while (number_bits_ > 0 && frame.size() > kLengthBytes) {
      const auto size = read_big_endian<std::uint32_t>(frame.data());
      if (size == 0 || size > frame.size() - kLengthBytes) return {};
      std::string unit(frame.substr(kLengthBytes, size));
      frame.remove_prefix(kLengthBytes + size);
      if ((unit[0] & 31) == kSliceUnit) {
        UnitBits bits(unit);
        // first_mb_in_slice, slice_type and pic_parameter_set_id.
        for (int i = 0; i < 3; ++i) bits.read_code();
        bits.clear(number_bits_);
        unit = bits.unit();
        has_slice = true;
      }
      for (const int shift : {24, 16, 8, 0}) result += static_cast<char>(unit.size() >> shift);
      result += unit;
    }
    return has_slice ? result : std::string();
  }

  int number_bits_ = 0;
};

}  // namespace

void renumber_key_frames(GstElement* avdec_h264) {
  add_probe(avdec_h264, "sink", GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM,
            [renumberer = Renumberer()](GstPad*, GstPadProbeInfo* info) mutable {
              if ((info->type & GST_PAD_PROBE_TYPE_BUFFER) != 0) {
                renumberer.on_frame(info);
              } else if (GST_IS_EVENT(info->data) && GST_EVENT_TYPE(info->data) == GST_EVENT_CAPS) {
                GstCaps* caps = nullptr;
                gst_event_parse_caps(GST_PAD_PROBE_INFO_EVENT(info), &caps);
                renumberer.on_caps(caps);
              }
              return GST_PAD_PROBE_OK;
            });
}

}  // namespace residual::runner
