#pragma once

// Pictures as buffers, and results as sums. None of this needs Catch2, so any thread may call it.

#include <gst/residual/residual.h>

#include <functional>
#include <string>
#include <vector>

#include "common/ref.hpp"
#include "support/random_cases.hpp"

namespace residual::test {

using gst::Ref;

/// Initialises GStreamer. From then on a GLib critical ends the process, and at its exit the leaks
/// tracer, if it is on, lists every object that is still alive.
void start_gstreamer();

GstEvent* new_segment();

std::string caps_for(const Picture& picture, const std::string& feature = "");

/// The picture's own bytes and layout, in a GstVideoMeta. Any other planes follow.
Ref<GstBuffer> buffer_of(const Picture& picture);

/// Draws the picture in a buffer of its format and size.
void paint(GstBuffer* buffer, const Picture& picture);

/// The picture in a buffer of a pool.
Ref<GstBuffer> buffer_from(GstBufferPool* pool, const Picture& picture);

std::vector<guint8> bytes_of(GstBuffer* buffer);

/// The result in the buffer's first meta. Throws if there is none.
Ref<GstResidualResult> result_of(const Ref<GstBuffer>& buffer);

const GstResidualInfo& info_of(const Ref<GstResidualResult>& result);

/// Read through the public header.
std::vector<FilterSums> sums_of(const Ref<GstResidualResult>& result);

/// An object's, in the order of the filters.
std::vector<Sums> object_sums_of(const Ref<GstResidualResult>& result, int object);

/// What the element measures unless it is told otherwise.
Request default_request();

std::vector<FilterSums> expected_sums(const Picture& picture,
                                      const Request& request = default_request());

/// Those of the box as a `roi`.
std::vector<Sums> expected_box_sums(const Picture& picture, const Rect& box,
                                    const Bank& bank = default_request().bank);

/// Whether `condition` comes true within a generous time.
bool eventually(const std::function<bool()>& condition);

}  // namespace residual::test
