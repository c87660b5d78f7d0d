// `residualhealth`: the GStreamer shell around a Roster.

#include "common/element.hpp"

#include <gst/base/gstbasetransform.h>

#include <mutex>
#include <set>
#include <utility>

#include "common/extras_query.hpp"
#include "common/failure.hpp"
#include "elements.hpp"
#include "health/carry_over.hpp"
#include "health/roster.hpp"

GST_DEBUG_CATEGORY(residualhealth_debug);
#define GST_CAT_DEFAULT residualhealth_debug

namespace residual::gst {
namespace {

constexpr double kDay = 86400;

struct HealthSettings : ReportSettings {
  std::string baseline_file;
};

Property<HealthSettings> switch_for(const health::AlarmInfo& alarm) {
  const std::string blurb = std::string("Raise an alarm when ") + alarm.meaning;
  const std::size_t bit = health::index(alarm.alarm);
  return {g_param_spec_boolean(alarm.name, alarm.name, blurb.c_str(), TRUE, kLive),
          [=](HealthSettings& to, const GValue* from) {
            to.disabled[bit] = !g_value_get_boolean(from);
          },
          [=](const HealthSettings& from, GValue* to) {
            g_value_set_boolean(to, !from.disabled[bit]);
          }};
}

Property<HealthSettings> hold_for(const health::AlarmInfo& alarm) {
  const std::string name = std::string(alarm.name) + "-hold";
  const std::string blurb = std::string("Seconds to hold for '") + alarm.name + "' (-1: as hold)";
  GParamSpec* limits = double_spec(name.c_str(), blurb.c_str(), -1, kDay, -1);
  const std::size_t place = health::index(alarm.alarm);
  return {limits,
          [=](HealthSettings& to, const GValue* from) {
            const double seconds = checked_double(limits, from);
            to.own_holds[place] = seconds < 0 ? std::nullopt : std::optional(seconds);
          },
          [=](const HealthSettings& from, GValue* to) {
            g_value_set_double(to, from.own_holds[place].value_or(-1));
          }};
}

Properties<HealthSettings> make_properties() {
  using P = Property<HealthSettings>;
  const health::Settings initial;
  Properties<HealthSettings> all = {
      P::real("learn", &HealthSettings::learn, 0, kDay, initial.learn,
              "Seconds of stream time to learn the scene for"),
      P::real("hold", &HealthSettings::hold, 0, kDay, initial.hold,
              "Seconds of stream time that a fault must last to raise its alarm"),
      P::real("sensitivity", &HealthSettings::sensitivity, 0, 1, initial.sensitivity,
              "From 0, for gross faults only, to 1, for slight ones too"),
      P::path("baseline-file", &HealthSettings::baseline_file,
              "The file that keeps what was learned across restarts (unset: none)"),
      P::flag("msgbroker", &HealthSettings::msgbroker, false,
              "Attach each alarm that is raised or cleared as a payload for nvmsgbroker"),
      P::integer("comp-id", &HealthSettings::comp_id, 0, G_MAXINT, 0,
                 "The id of those payloads, for an nvmsgbroker with the same comp-id"),
      P::flag("osd", &HealthSettings::osd, false,
              "Attach a camera's alarm to its frames as text for nvdsosd")};
  for (const health::AlarmInfo& alarm : health::kAlarms) {
    all.push_back(switch_for(alarm));
    all.push_back(hold_for(alarm));
  }
  return all;
}

const Properties<HealthSettings>& properties() {
  static const Properties<HealthSettings> all = make_properties();
  return all;
}

struct HealthElement : ElementWith<HealthSettings> {
  explicit HealthElement(GstElement* element) : ElementWith(element, properties()) {
    gst_base_transform_set_passthrough(GST_BASE_TRANSFORM(element), TRUE);
    // Change over time and the spread of the light are taken from it too, which is far less work
    // than `temporal` and `histogram`, and needs no copy of the last frame.
    request_extras(GST_BASE_TRANSFORM_SINK_PAD(element), [] {
      Extras extras;
      extras.thumbnail = true;
      return extras;
    });
  }

  /// For one source, or for all.
  void ask_to_relearn(std::optional<guint> pad) {
    const std::lock_guard lock(relearn_mutex);
    to_relearn.insert(pad);
  }

  /// Passes on any `relearn` that has come meanwhile.
  Roster& up_to_date_roster() {
    std::unique_lock lock(relearn_mutex);
    const auto asked = std::exchange(to_relearn, {});
    lock.unlock();
    for (const std::optional<guint> pad : asked) roster.value().relearn(pad);
    return roster.value();
  }

  /// `evidence` follows the settings.
  void get_property(guint id, GValue* value) const override {
    if (id <= properties().size()) return ElementWith::get_property(id, value);
    const std::lock_guard lock(evidence_mutex);
    g_value_set_boxed(value, evidence.get());
  }

  void keep_evidence(Ref<GstStructure> latest) {
    const std::lock_guard lock(evidence_mutex);
    if (latest) evidence = std::move(latest);
  }

  health::CameraState camera_to_start_with() {
    const std::lock_guard lock(carried_mutex);
    return carried ? *carried : health::CameraState();
  }

  std::mutex relearn_mutex;
  std::set<std::optional<guint>> to_relearn;  ///< Guarded by relearn_mutex.

  std::mutex carried_mutex;
  std::optional<health::CameraState> carried;  ///< From a context. Guarded by carried_mutex.

  mutable std::mutex evidence_mutex;
  Ref<GstStructure> evidence;  ///< Guarded by evidence_mutex.

  std::optional<Roster> roster;  ///< From start to stop, for the streaming thread.
};

void relearn(GstElement* element) {
  guarded(element, [&] { state_of<HealthElement>(element).ask_to_relearn(std::nullopt); });
}

void relearn_source(GstElement* element, guint pad) {
  guarded(element, [&] { state_of<HealthElement>(element).ask_to_relearn(pad); });
}

/// The element takes the camera over here, and not as it starts: an older pipeline that hung while
/// starting may yet reach its own element after this one has started.
void set_context(GstElement* element, GstContext* context) {
  g_autoptr(GObject) anchor = nullptr;
  if (gst_context_has_context_type(context, health::kCarryOverContextType) &&
      gst_structure_get(gst_context_get_structure(context), health::kCarryOverAnchor, G_TYPE_OBJECT,
                        &anchor, nullptr)) {
    GST_INFO_OBJECT(element, "carrying on with the state of camera %p", anchor);
    auto& self = state_of<HealthElement>(element);
    guarded(element, [&] {
      const std::lock_guard lock(self.carried_mutex);
      self.carried.emplace(anchor);
    });
  }
  GST_ELEMENT_CLASS(base_class_of(element))->set_context(element, context);
}

gboolean start(GstBaseTransform* transform) {
  auto& self = state_of<HealthElement>(transform);
  return guarded(self.element(), [&] {
    self.roster.emplace(self.element(), self.camera_to_start_with(),
                        self.settings()->baseline_file);
  });
}

gboolean stop(GstBaseTransform* transform) {
  auto& self = state_of<HealthElement>(transform);
  if (self.roster) guarded(self.element(), [&] { self.up_to_date_roster(); });
  self.roster.reset();
  return TRUE;
}

gboolean sink_event(GstBaseTransform* transform, GstEvent* event) {
  auto& self = state_of<HealthElement>(transform);
  if (GST_EVENT_IS_SERIALIZED(event) && self.roster) {
    guarded(self.element(), [&] { self.roster->handle(event); });
  }
  return GST_BASE_TRANSFORM_CLASS(base_class_of(transform))->sink_event(transform, event);
}

/// In place of transform_ip, before which the base class may copy the pixels to get a writable
/// buffer.
GstFlowReturn generate_output(GstBaseTransform* transform, GstBuffer** output) {
  Ref<GstBuffer> buffer(std::exchange(transform->queued_buf, nullptr));
  if (!buffer) return GST_FLOW_OK;
  auto& self = state_of<HealthElement>(transform);
  const bool judged = guarded(self.element(), [&] {
    *output = self.up_to_date_roster().process(std::move(buffer), *self.settings()).release();
    self.keep_evidence(self.roster->take_evidence());
  });
  return judged ? GST_FLOW_OK : GST_FLOW_ERROR;
}

void init_class(GstElementClass* klass) {
  GST_DEBUG_CATEGORY_INIT(residualhealth_debug, "residualhealth", 0, "Camera health alarms");
  klass->set_context = set_context;
  set_metadata(klass, "Camera health alarms", "Filter/Analyzer/Video",
               "Tells from GstResidualMeta alone when a camera is blurred, covered, dark, bright, "
               "frozen, moved, noisy or corrupted");
  install_properties(klass, properties());
  g_object_class_install_property(
      G_OBJECT_CLASS(klass), properties().size() + 1,
      g_param_spec_boxed("evidence", "evidence", "The figures of the latest diagnosis",
                         GST_TYPE_STRUCTURE, G_PARAM_READABLE));
  add_action(klass, "relearn", relearn);
  add_action(klass, "relearn-source", relearn_source);
  add_pad_template(klass, GST_PAD_SINK, GST_CAPS_ANY);
  add_pad_template(klass, GST_PAD_SRC, GST_CAPS_ANY);

  GstBaseTransformClass* transform = GST_BASE_TRANSFORM_CLASS(klass);
  transform->start = start;
  transform->stop = stop;
  transform->sink_event = sink_event;
  transform->generate_output = generate_output;
}

constexpr ElementType kType = {"GstResidualHealth", gst_base_transform_get_type, init_class,
                               create<HealthElement>};

}  // namespace
}  // namespace residual::gst

GST_ELEMENT_REGISTER_DEFINE(residualhealth, "residualhealth", GST_RANK_NONE,
                            register_type(residual::gst::kType))
