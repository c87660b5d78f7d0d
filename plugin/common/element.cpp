#include "common/element.hpp"

#include <map>
#include <string>

#include "common/failure.hpp"

namespace residual::gst {
namespace {

constexpr auto kActionFlags = GSignalFlags(G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION);

/// Holds an instance's Element, and remembers the values that it refused. There may have been no
/// bus to post on at the time, and the element must not start on the old values as if all were
/// well.
class Shell {
 public:
  explicit Shell(Element* element) : element_(element) {}

  Element& element() const { return *element_; }

  void set_property(guint id, const GValue* value, const char* name) {
    const std::lock_guard lock(mutex_);
    try {
      element_->set_property(id, value);
      refusals_.erase(id);
    } catch (const std::exception& error) {
      refusals_[id] = std::string("bad value for ") + name + ": " + error.what();
      throw Failure(GST_RESIDUAL_ERROR_PROPERTY, refusals_[id]);
    }
  }

  void require_no_refusals() {
    const std::lock_guard lock(mutex_);
    if (!refusals_.empty()) throw Failure(GST_RESIDUAL_ERROR_PROPERTY, refusals_.begin()->second);
  }

  void stop() {
    element_->stop();
    // A value that was refused while running must not block a restart on the accepted ones.
    const std::lock_guard lock(mutex_);
    refusals_.clear();
  }

 private:
  const std::unique_ptr<Element> element_;
  std::mutex mutex_;
  std::map<guint, std::string> refusals_;  // Guarded by mutex_.
};

/// A GType keeps its ElementType under this key, and an instance its Shell.
GQuark key() {
  static const GQuark quark = g_quark_from_static_string("gst-residual-element");
  return quark;
}

Shell& shell_of(gpointer instance) {
  return *static_cast<Shell*>(g_object_get_qdata(G_OBJECT(instance), key()));
}

void set_property(GObject* object, guint id, const GValue* value, GParamSpec* spec) {
  guarded(GST_ELEMENT(object), [&] { shell_of(object).set_property(id, value, spec->name); });
}

void get_property(GObject* object, guint id, GValue* value, GParamSpec* /*spec*/) {
  guarded(GST_ELEMENT(object), [&] { element_of(object).get_property(id, value); });
}

GstStateChangeReturn change_state(GstElement* element, GstStateChange transition) {
  Shell& shell = shell_of(element);
  const bool starting = transition == GST_STATE_CHANGE_READY_TO_PAUSED;
  const bool prepared = guarded(element, [&] {
    if (starting || transition == GST_STATE_CHANGE_NULL_TO_READY) shell.require_no_refusals();
    if (starting) shell.element().start();
  });
  if (!prepared) return GST_STATE_CHANGE_FAILURE;

  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS(base_class_of(element))->change_state(element, transition);
  const bool failed_to_start = starting && result == GST_STATE_CHANGE_FAILURE;
  if (failed_to_start || transition == GST_STATE_CHANGE_PAUSED_TO_READY) shell.stop();
  return result;
}

const ElementType& type_of(gpointer klass) {
  return *static_cast<const ElementType*>(g_type_get_qdata(G_TYPE_FROM_CLASS(klass), key()));
}

void init_class(gpointer klass, gpointer /*data*/) noexcept {
  G_OBJECT_CLASS(klass)->set_property = set_property;
  G_OBJECT_CLASS(klass)->get_property = get_property;
  GST_ELEMENT_CLASS(klass)->change_state = change_state;
  type_of(klass).init_class(GST_ELEMENT_CLASS(klass));
}

// GLib has no way to fail here, and itself aborts when it runs out of memory.
void init_instance(GTypeInstance* instance, gpointer klass) noexcept {
  auto shell = std::make_unique<Shell>(type_of(klass).create(GST_ELEMENT(instance)));
  g_object_set_qdata_full(G_OBJECT(instance), key(), shell.release(),
                          [](gpointer held) { delete static_cast<Shell*>(held); });
}

}  // namespace

GType register_type(const ElementType& type) {
  if (const GType known = g_type_from_name(type.name)) return known;
  GTypeQuery base;
  g_type_query(type.base(), &base);
  const GType registered =
      g_type_register_static_simple(base.type, type.name, base.class_size, init_class,
                                    base.instance_size, init_instance, G_TYPE_FLAG_FINAL);
  g_type_set_qdata(registered, key(), const_cast<ElementType*>(&type));
  return registered;
}

Element& element_of(gpointer instance) {
  return shell_of(instance).element();
}

void set_metadata(GstElementClass* klass, const char* title, const char* classification,
                  const char* description) {
  gst_element_class_set_static_metadata(klass, title, classification, description,
                                        "The gst-residual project");
}

void add_pad_template(GstElementClass* klass, GstPadDirection direction, GstCaps* caps) {
  const char* name = direction == GST_PAD_SINK ? "sink" : "src";
  gst_element_class_add_pad_template(klass,
                                     gst_pad_template_new(name, direction, GST_PAD_ALWAYS, caps));
}

void add_action(GstElementClass* klass, const char* name, void (*action)(GstElement*)) {
  g_signal_new_class_handler(name, G_TYPE_FROM_CLASS(klass), kActionFlags, G_CALLBACK(action),
                             nullptr, nullptr, nullptr, G_TYPE_NONE, 0);
}

void add_action(GstElementClass* klass, const char* name, void (*action)(GstElement*, guint)) {
  g_signal_new_class_handler(name, G_TYPE_FROM_CLASS(klass), kActionFlags, G_CALLBACK(action),
                             nullptr, nullptr, nullptr, G_TYPE_NONE, 1, G_TYPE_UINT);
}

GstPad* add_pad(GstElement* element, const char* name) {
  GstPad* pad = gst_pad_new_from_template(gst_element_get_pad_template(element, name), name);
  gst_element_add_pad(element, pad);
  return pad;
}

}  // namespace residual::gst
