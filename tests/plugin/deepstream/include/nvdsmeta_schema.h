/* See gstnvdsmeta.h. */
#pragma once

#include <glib.h>

struct NvDsPayload {
  gpointer payload;
  guint payloadSize;
  guint componentId;
};
