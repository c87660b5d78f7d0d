#pragma once

#include <gst/gst.h>

#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include "common/property.hpp"

/// The GObject shell that all elements share. It owns one C++ object for each instance, and leads
/// property calls and state changes to it.
namespace residual::gst {

/// The C++ side of an element. What it throws is posted on the bus.
class Element {
 public:
  explicit Element(GstElement* element) : element_(element) {}
  Element(const Element&) = delete;
  Element& operator=(const Element&) = delete;
  virtual ~Element() = default;

  /// Ids count from 1. After a throw, the element does not start until that property is set again.
  virtual void set_property(guint id, const GValue* value) = 0;
  virtual void get_property(guint id, GValue* value) const = 0;

  /// From READY to PAUSED, before the pads are active.
  virtual void start() {}
  /// Back in READY, when they no longer are.
  virtual void stop() noexcept {}

  GstElement* element() const { return element_; }

 private:
  GstElement* const element_;
};

/// An Element whose properties are the fields of `Settings`, which holds only accepted values.
/// Any thread may call it.
template <typename Settings>
class ElementWith : public Element {
 public:
  ElementWith(GstElement* element, const Properties<Settings>& properties)
      : Element(element), properties_(properties) {
    auto initial = std::make_shared<Settings>();
    for (const Property<Settings>& property : properties) {
      property.set(*initial, g_param_spec_get_default_value(property.spec));
    }
    settings_ = std::move(initial);
  }

  /// A snapshot. It is the same object until a property changes.
  std::shared_ptr<const Settings> settings() const {
    const std::lock_guard lock(mutex_);
    return settings_;
  }

  /// From now on a change is also refused if `check`, which may be null, throws on its outcome.
  void check_changes_with(std::function<void(const Settings&)> check) {
    const std::lock_guard lock(mutex_);
    check_ = std::move(check);
  }

  void set_property(guint id, const GValue* value) override {
    const std::lock_guard lock(mutex_);
    auto changed = std::make_shared<Settings>(*settings_);
    properties_[id - 1].set(*changed, value);
    if (check_) check_(*changed);
    settings_ = std::move(changed);
  }

  void get_property(guint id, GValue* value) const override {
    properties_[id - 1].get(*settings(), value);
  }

 private:
  const Properties<Settings>& properties_;
  mutable std::mutex mutex_;  // Guards all below.
  std::shared_ptr<const Settings> settings_;
  std::function<void(const Settings&)> check_;
};

/// What sets one element's GType apart. It must be static.
struct ElementType {
  const char* name;  ///< Instances are named after it: GstResidualSink gives residualsink0.
  GType (*base)();
  void (*init_class)(GstElementClass* klass);
  Element* (*create)(GstElement* element);
};

template <typename Derived>
Element* create(GstElement* element) {
  return new Derived(element);
}

GType register_type(const ElementType& type);

/// The object that ElementType::create() made for an instance.
Element& element_of(gpointer instance);

template <typename Derived>
Derived& state_of(gpointer instance) {
  return static_cast<Derived&>(element_of(instance));
}

// For ElementType::init_class().

template <typename Settings>
void install_properties(GstElementClass* klass, const Properties<Settings>& properties) {
  guint id = 0;
  for (const Property<Settings>& property : properties) {
    g_object_class_install_property(G_OBJECT_CLASS(klass), ++id, property.spec);
  }
}

void set_metadata(GstElementClass* klass, const char* title, const char* classification,
                  const char* description);

/// For the one "sink" or "src" pad. The template takes its own reference.
void add_pad_template(GstElementClass* klass, GstPadDirection direction, GstCaps* caps);

/// An action signal, with no arguments or with one.
void add_action(GstElementClass* klass, const char* name, void (*action)(GstElement*));
void add_action(GstElementClass* klass, const char* name, void (*action)(GstElement*, guint));

/// Adds the pad of the template with that name. The element owns it.
GstPad* add_pad(GstElement* element, const char* name);

/// The class to chain up to.
inline gpointer base_class_of(gpointer instance) {
  return g_type_class_peek_parent(G_OBJECT_GET_CLASS(instance));
}

}  // namespace residual::gst
