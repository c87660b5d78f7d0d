/* See gstnvdsmeta.h. */
#pragma once

#include <glib.h>

struct NvOSD_RectParams {
  float left, top, width, height;
  gpointer unused[12];
};

struct NvOSD_ColorParams {
  double red, green, blue, alpha;
};

struct NvOSD_TextParams {
  char* display_text;
  guint x_offset, y_offset;
  struct {
    char* font_name;
    guint font_size;
    NvOSD_ColorParams font_color;
  } font_params;
  int set_bg_clr;
  NvOSD_ColorParams text_bg_clr;
};
