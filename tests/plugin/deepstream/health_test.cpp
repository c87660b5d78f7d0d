// `residualhealth` with a muxer's cameras.

#include <nvdsmeta_schema.h>

#include <map>

#include "evaluate/image.hpp"
#include "plugin/deepstream/fixtures.hpp"
#include "plugin/output_file.hpp"

using namespace residual;
using namespace residual::test;

namespace {

constexpr const char* kHealth = "residualhealth name=health learn=1 hold=1 ";
constexpr int kFps = 5;

/// Cameras that each look at a scene of their own, and whose clocks differ.
class Site {
 public:
  /// `each` comes before the muxer, once for each camera.
  Site(const std::string& each, const std::string& after, Muxer kind = Muxer::New)
      : stream(after, {0, 3}), each_(each), kind_(kind) {
    point(0, 5);
    point(3, 6);
  }

  void point(guint pad, unsigned scene) {
    scenes[pad] = evaluate::generated_scene(256, 160, scene);
  }

  /// Keeps every batch that comes out.
  void run(int seconds) {
    for (int i = 0; i < seconds * kFps; ++i, ++frame_) {
      std::vector<MuxerInput> frames;
      frames.reserve(scenes.size());
      for (const auto& [pad, scene] : scenes) frames.push_back(shoot(pad, scene));
      if (frame_ % 2 == 1) std::reverse(frames.begin(), frames.end());
      batches.push_back(stream.pass(mux(std::move(frames), scenes.size(), kind_)));
    }
  }

  /// Each camera's alarm, or else its state, as the last batch's user meta has it.
  std::map<guint, std::string> health() const {
    std::map<guint, std::string> all;
    for (guint slot = 0; slot < scenes.size(); ++slot) {
      const Json health = user_records(batches.back(), slot).at(0).at("health");
      all[frame_meta(batches.back().get(), slot).pad_index] =
          health["alarms"].empty() ? health["state"] : health["alarms"][0];
    }
    return all;
  }

  void relearn(guint pad) const {
    const Ref<GstElement> element(gst_bin_get_by_name(GST_BIN(stream.get()), "health"));
    g_signal_emit_by_name(element.get(), "relearn-source", pad);
  }

  std::map<guint, evaluate::Image> scenes;
  std::map<guint, const char*> names;
  NvmmStream stream;
  std::vector<Ref<GstBuffer>> batches;

 private:
  MuxerInput shoot(guint pad, evaluate::Image image) {
    sensor_.add_noise(image, 3);
    const Picture picture = {"GRAY8", sampling_for("GRAY8"), image.width, image.height, image.width,
                             0,       image.pixels};
    MuxerInput frame = input(pad, picture, (frame_ + 500 * pad) * GST_SECOND / kFps, names[pad]);
    if (each_.empty()) return frame;
    Harness& branch = branches_.try_emplace(pad, each_).first->second;
    branch.expect(picture, "memory:NVMM");
    frame.buffer = branch.pass(std::move(frame.buffer));
    return frame;
  }

  const std::string each_;
  const Muxer kind_;
  std::map<guint, Harness> branches_;
  evaluate::Sensor sensor_;
  guint64 frame_ = 0;
};

using Health = std::map<guint, std::string>;

std::vector<Json> payloads_in(const std::vector<Ref<GstBuffer>>& batches, guint pad) {
  std::vector<Json> all;
  for (const Ref<GstBuffer>& batch : batches) {
    const Ref<GstBuffer> copy(gst_buffer_copy(batch.get()));
    const NvDsFrameMeta& frame =
        frame_meta(copy.get(), frame_meta(copy.get(), 0).pad_index == pad ? 0 : 1);
    for (gpointer data : user_data(frame.frame_user_meta_list, NVDS_PAYLOAD_META)) {
      const auto* payload = static_cast<NvDsPayload*>(data);
      CHECK(payload->componentId == 9);
      all.push_back(
          Json::parse(std::string(static_cast<char*>(payload->payload), payload->payloadSize)));
    }
  }
  return all;
}

}  // namespace

TEST_CASE_METHOD(Jetson, "only the camera that is blurred raises an alarm", "[gpu]") {
  const std::string health = std::string(kHealth) + "msgbroker=true comp-id=9";
  const auto [each, after, kind] = GENERATE_COPY(
      table<std::string, std::string, Muxer>({{"", "residual ! " + health, Muxer::New},
                                              {"residual ! " + health, "identity", Muxer::Legacy},
                                              {"residual", health, Muxer::Legacy},
                                              {"residual", health, Muxer::New}}));
  CAPTURE(each, after, kind);
  Site site(each, after, kind);
  site.run(3);
  CHECK(site.health() == Health{{0, "ok"}, {3, "ok"}});
  evaluate::blur(site.scenes[3], 3);
  site.run(4);
  CHECK(site.health() == Health{{0, "ok"}, {3, "blurred"}});

  CHECK(payloads_in(site.batches, 0).empty());
  const std::vector<Json> payloads = payloads_in(site.batches, 3);
  CHECK(column(payloads, "/event") == R"(["raised"])");
  CHECK(column(payloads, "/alarm") == R"(["blurred"])");

  // Wherever a plain meta is left, it says the same.
  GstBuffer* last = site.batches.back().get();
  const Ref<GstBuffer> plain = each.empty() || kind == Muxer::Legacy
                                   ? Ref<GstBuffer>(gst_buffer_ref(last))
                                   : demux(last, frame_meta(last, 0).pad_index == 3 ? 0 : 1);
  CHECK_THAT(column(plain, "/health/alarms"), ContainsSubstring(R"(["blurred"])"));
}

TEST_CASE_METHOD(Jetson, "an alarm names its source, and is drawn on that one's frames", "[gpu]") {
  Site site("", std::string("residual ! ") + kHealth + "osd=true");
  site.names[3] = "gate";
  site.run(3);
  evaluate::blur(site.scenes[3], 3);
  site.run(4);

  const Ref<GstMessage> message = site.stream.message(GST_MESSAGE_ELEMENT);
  REQUIRE(message);
  guint source = 0;
  CHECK(gst_structure_get_uint(gst_message_get_structure(message.get()), "source", &source));
  CHECK(source == 3);
  CHECK_FALSE(site.stream.message(GST_MESSAGE_ELEMENT));

  const Ref<GstBuffer> copy(gst_buffer_copy(site.batches.back().get()));
  for (guint slot = 0; slot < 2; ++slot) {
    const NvDsFrameMeta& frame = frame_meta(copy.get(), slot);
    const auto drawn = items_of<NvDsDisplayMeta>(frame.display_meta_list);
    REQUIRE(drawn.size() == (frame.pad_index == 3 ? 1 : 0));
    if (!drawn.empty())
      CHECK(std::string(drawn[0]->text_params[0].display_text) == "gate: blurred");
  }
}

TEST_CASE_METHOD(Jetson, "a baseline outlasts a reset, but not its camera", "[gpu]") {
  Site site("", std::string("residual ! ") + kHealth);
  site.run(3);
  SECTION("a reset") {
    site.stream.tell(Kind::Reset, 3);
    evaluate::blur(site.scenes[3], 3);
    site.run(4);
    CHECK(site.health() == Health{{0, "ok"}, {3, "blurred"}});
    evaluate::blur(site.scenes[0], 3);
    site.relearn(3);
    site.run(4);
    CHECK(site.health() == Health{{0, "blurred"}, {3, "ok"}});
  }
  SECTION("a new name") {
    site.stream.set("camera", "renamed");
    evaluate::blur(site.scenes[3], 3);
    site.run(4);
    CHECK(site.health() == Health{{0, "ok"}, {3, "blurred"}});
  }
  SECTION("another camera on the same pad") {
    site.stream.tell(Kind::Removed, 3);
    site.point(3, 7);
    site.run(4);
    CHECK(site.health() == Health{{0, "ok"}, {3, "ok"}});
    CHECK_FALSE(site.stream.message(GST_MESSAGE_ELEMENT));
  }
}

TEST_CASE_METHOD(Jetson, "a baseline file follows its camera's name to another pad", "[gpu]") {
  const OutputFile file;
  const std::string elements =
      std::string("residual camera=site ! ") + kHealth + "baseline-file=" + file.path();
  {
    Site before("", elements);
    before.names[3] = "../gate 1";
    before.run(3);
  }
  CHECK(std::filesystem::exists(file.path() + ".site-0"));
  CHECK(std::filesystem::exists(file.path() + "...%2Fgate%201"));

  Site after("", elements);
  std::swap(after.scenes[0], after.scenes[3]);
  after.names[0] = "../gate 1";
  evaluate::blur(after.scenes[0], 3);
  const bool relearned = GENERATE(false, true);
  if (relearned) after.relearn(0);
  after.run(4);
  CHECK((after.health()[0] == "blurred") == !relearned);
  CHECK(after.health()[3] == "ok");
}

TEST_CASE_METHOD(Jetson,
                 "a muxer's one camera keeps its own time, and its alarm when another comes",
                 "[gpu]") {
  Site site("", std::string("residual ! ") + kHealth);
  site.scenes.erase(3);
  site.run(3);
  evaluate::blur(site.scenes[0], 3);
  site.relearn(7);
  site.run(4);
  CHECK(site.health() == Health{{0, "blurred"}});
  site.point(3, 6);
  site.run(3);
  CHECK(site.health() == Health{{0, "blurred"}, {3, "ok"}});
}

TEST_CASE_METHOD(Jetson, "a camera whose file cannot be used is watched without it", "[gpu]") {
  const OutputFile file;
  Site site("", std::string("residual ! ") + kHealth + "baseline-file=" + file.path());
  site.names = {{0, "gate"}, {3, GENERATE("gate", "torn")}};
  std::ofstream(file.path() + ".torn") << "{";
  site.run(3);
  CHECK(site.health() == Health{{0, "ok"}, {3, "ok"}});
  CHECK_THAT(site.stream.report(GST_MESSAGE_WARNING).text,
             ContainsSubstring(std::string("the baseline of '") + site.names[3] + "' is not kept"));
  gst_element_set_state(site.stream.get(), GST_STATE_NULL);
  CHECK(std::filesystem::file_size(file.path() + ".torn") == 1);
}

TEST_CASE_METHOD(Jetson, "metas that the legacy muxer has heaped up are refused", "[gpu]") {
  std::vector<MuxerInput> frames = inputs(input(0, picture), input(3, picture));
  for (MuxerInput& frame : frames) {
    frame.buffer = NvmmStream("residual user-meta=false").pass(std::move(frame.buffer));
  }
  CHECK_THAT(NvmmStream("residualhealth", {0, 3}).refusal(mux(std::move(frames), 2, Muxer::Legacy)),
             ContainsSubstring("nothing says which camera"));
}
