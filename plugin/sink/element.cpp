// `residualsink`: writes the record of every meta that reaches it.

#include "common/element.hpp"

#include <gst/base/gstbasesink.h>
#include <gst/video/video.h>

#include "common/failure.hpp"
#include "common/ref.hpp"
#include "common/result_finder.hpp"
#include "elements.hpp"

GST_DEBUG_CATEGORY_STATIC(residualsink_debug);
#define GST_CAT_DEFAULT residualsink_debug

namespace residual::gst {
namespace {

enum class RecordFormat { JsonLines, Csv };

constexpr GEnumValue kFormats[] = {
    {int(RecordFormat::JsonLines), "A JSON object for each meta", "jsonl"},
    {int(RecordFormat::Csv), "A row for each filter of each meta", "csv"},
    {}};

struct SinkSettings {
  std::string location;
  RecordFormat format = {};
  bool tiles = false;
  bool features = false;
};

const Properties<SinkSettings>& properties() {
  using P = Property<SinkSettings>;
  static const Properties<SinkSettings> all = {
      P::path("location", &SinkSettings::location,
              "The file to append to (unset or -: standard output)"),
      P::choice("format", &SinkSettings::format, enum_type("GstResidualSinkFormat", kFormats),
                RecordFormat::JsonLines, "How records are written", kAtStart),
      P::flag("tiles", &SinkSettings::tiles, false, "Also write every tile's sums", kAtStart),
      P::flag("features", &SinkSettings::features, false,
              "Also write the SRM features of each meta that has them", kAtStart)};
  return all;
}

[[noreturn]] void fail(GstResourceError code, const GError& cause) {
  throw Failure(cause.code == G_FILE_ERROR_NOSPC ? GST_RESOURCE_ERROR_NO_SPACE_LEFT : code,
                cause.message);
}

using File = std::unique_ptr<GstResidualFile, decltype(&gst_residual_file_close)>;

void append(const File& file, const char* lines) {
  g_autoptr(GError) error = nullptr;
  if (!gst_residual_file_append(file.get(), lines, &error)) fail(GST_RESOURCE_ERROR_WRITE, *error);
}

File open_file(const SinkSettings& settings) {
  const char* path = settings.location.empty() ? "-" : settings.location.c_str();
  const bool is_csv = settings.format == RecordFormat::Csv;
  if (is_csv && settings.features) {
    throw Failure(GST_RESIDUAL_ERROR_PROPERTY,
                  "features=true needs format=jsonl, as the CSV columns are fixed");
  }
  g_autoptr(GError) error = nullptr;
  File file(gst_residual_file_open(path, is_csv ? GST_RESIDUAL_FILE_CSV : GST_RESIDUAL_FILE_DEFAULT,
                                   &error),
            gst_residual_file_close);
  if (!file) fail(GST_RESOURCE_ERROR_OPEN_WRITE, *error);
  append(file, "");  // So that a stream without records still gets its header.
  return file;
}

struct SinkElement : ElementWith<SinkSettings> {
  explicit SinkElement(GstElement* element) : ElementWith(element, properties()) {
    gst_base_sink_set_sync(GST_BASE_SINK(element), FALSE);
    // Keeping the last frame would take a buffer out of the camera's small pool.
    gst_base_sink_set_last_sample_enabled(GST_BASE_SINK(element), FALSE);
  }

  // GstBaseSink's own start() runs on the way to READY, and would miss a property set in READY.
  void start() override {
    running = *settings();
    finder.start();
    records = 0;
    GST_INFO_OBJECT(element(), "appending %s to %s", kFormats[int(running.format)].value_nick,
                    running.location.empty() ? "-" : running.location.c_str());
    file = open_file(running);
  }

  void stop() noexcept override {
    GST_INFO_OBJECT(element(), "stopping after %" G_GUINT64_FORMAT " records", records);
    file.reset();
  }

  // From start to stop, for the streaming thread.
  SinkSettings running;
  File file = {nullptr, nullptr};
  ResultFinder finder{element()};
  guint64 records = 0;
};

std::string to_lines(GstResidualResult* result, const SinkSettings& settings) {
  const auto flags = GstResidualRecordFlags((settings.tiles ? GST_RESIDUAL_RECORD_TILES : 0) |
                                            (settings.features ? GST_RESIDUAL_RECORD_FEATURES : 0));
  if (settings.format == RecordFormat::Csv) {
    return Ref<gchar>(gst_residual_result_to_csv(result, flags)).get();
  }
  return Ref<gchar>(gst_residual_result_to_json(result, flags)).get() + std::string("\n");
}

GstFlowReturn render(GstBaseSink* sink, GstBuffer* buffer) {
  auto& self = state_of<SinkElement>(sink);
  const bool written = guarded(self.element(), [&] {
    for (const FrameResults& frame : self.finder.frames_in(buffer)) {
      for (const Ref<GstResidualResult>& result : frame.results) {
        append(self.file, to_lines(result.get(), self.running).c_str());
        ++self.records;
      }
    }
  });
  return written ? GST_FLOW_OK : GST_FLOW_ERROR;
}

gboolean handle_event(GstBaseSink* sink, GstEvent* event) {
  state_of<SinkElement>(sink).finder.saw(event);
  return GST_BASE_SINK_CLASS(base_class_of(sink))->event(sink, event);
}

gboolean log_caps(GstBaseSink* sink, GstCaps* caps) {
  GST_INFO_OBJECT(sink, "input caps %" GST_PTR_FORMAT, caps);
  return TRUE;
}

/// No pixel is read, so upstream need not copy frames into the default layout.
gboolean propose_allocation(GstBaseSink* /*sink*/, GstQuery* query) {
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  return TRUE;
}

void init_class(GstElementClass* klass) {
  GST_DEBUG_CATEGORY_INIT(residualsink_debug, "residualsink", 0, "Residual record writer");
  set_metadata(
      klass, "Residual record writer", "Sink/File",
      "Appends each GstResidualMeta to a file as JSON Lines or CSV, without reading pixels");
  install_properties(klass, properties());
  add_pad_template(klass, GST_PAD_SINK, GST_CAPS_ANY);

  GstBaseSinkClass* sink = GST_BASE_SINK_CLASS(klass);
  sink->render = render;
  sink->set_caps = log_caps;
  sink->event = handle_event;
  sink->propose_allocation = propose_allocation;
}

constexpr ElementType kType = {"GstResidualSink", gst_base_sink_get_type, init_class,
                               create<SinkElement>};

}  // namespace
}  // namespace residual::gst

GST_ELEMENT_REGISTER_DEFINE(residualsink, "residualsink", GST_RANK_NONE,
                            register_type(residual::gst::kType))
