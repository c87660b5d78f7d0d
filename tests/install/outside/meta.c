/* Prints a white frame's brightness, from the installed plugin through the C API. */

#include <gst/residual/residual.h>

int main(void) {
  gst_init(NULL, NULL);
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "videotestsrc pattern=white num-buffers=1 ! video/x-raw,format=RGB ! "
      "residual backend=cpu post-messages=true ! fakesink",
      NULL);
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_autoptr(GstMessage) message =
      gst_bus_timed_pop_filtered(bus, 60 * GST_SECOND, GST_MESSAGE_ELEMENT | GST_MESSAGE_ERROR);
  gst_element_set_state(pipeline, GST_STATE_NULL);

  gdouble brightness = 0;
  gst_residual_result_get_measure(gst_residual_message_get_result(message), "brightness",
                                  GST_RESIDUAL_ALL_TILES, &brightness);
  g_print("%g\n", brightness);
  return 0;
}
