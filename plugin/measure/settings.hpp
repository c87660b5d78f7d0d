#pragma once

#include <string>

#include "common/request_text.hpp"
#include "intake/settings.hpp"

namespace residual::gst {

enum class FeatureChoice { None, Srm, SrmQ1 };

/// The writable properties of `residual`. Their defaults are in make_properties().
struct Settings : IntakeSettings {
  std::string filters;
  std::string grid;
  std::string ignore;
  bool temporal = false;
  bool histogram = false;
  FeatureChoice features = {};
  std::string objects;
  ObjectChoice object_choice;
  std::string camera;  ///< Empty stands for the element's name.
  int every = 0;
  bool post_messages = false;
  bool user_meta = false;
  bool require_zero_copy = false;

  Extras extras() const { return {temporal, histogram}; }
  std::optional<SrmModel> model() const;

  /// Throws Failure if features are wanted, and such frames cannot give them.
  void check_features(const Sampling& sampling, int width, int height) const;
};

Properties<Settings> make_properties();

}  // namespace residual::gst
