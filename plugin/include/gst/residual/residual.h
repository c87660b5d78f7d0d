/*
 * Reading what the `residual` element measured, from C99 or C++, after gst_init().
 * pkg-config: gstreamer-residual-1.0
 *
 * Later versions only add: functions, fields at the end of GstResidualInfo, values at the end of an
 * enum, and new strings wherever some are listed. So give a switch a default. A wrong argument,
 * such as an index out of range, logs a GLib critical and gives NULL, FALSE or zero.
 */
#ifndef GST_RESIDUAL_H
#define GST_RESIDUAL_H

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_RESIDUAL_API __attribute__((visibility("default")))

/* ---- Results ---- */

/**
 * GstResidualResult:
 *
 * Everything measured in one frame. It is a GObject that never changes, so any thread may read it,
 * and g_object_ref() keeps it beyond its buffer and its pipeline. What its getters return lives as
 * long as it does. Bindings read its string properties `record` and `record-with-tiles`.
 */
#define GST_TYPE_RESIDUAL_RESULT (gst_residual_result_get_type())
GST_RESIDUAL_API
G_DECLARE_FINAL_TYPE(GstResidualResult, gst_residual_result, GST, RESIDUAL_RESULT, GObject)

/** The labels of a result. Fields may be appended, so never allocate or copy one. */
typedef struct {
  const gchar* camera; /* The element's `camera`, or else its name. */
  guint64 frame;       /* Counts the camera's frames that entered the element, from 0. */
  GstClockTime pts;    /* The measured buffer's, or GST_CLOCK_TIME_NONE. */

  gint width; /* Of the frame that was measured, whatever has become of it since. */
  gint height;
  const gchar* format;  /* As in the caps, such as "NV12" or "rggb". */
  const gchar* channel; /* "luma", "r", "g", "b", "gr" or "gb". */
  const gchar* range;   /* "full", "limited" or "unknown". Samples are never converted. */
  gint bit_depth;       /* Samples run from 0 to 2^bit_depth - 1. */

  gint region_x; /* `roi`, clipped to the frame, in pixels. All are 0 if nothing is left. */
  gint region_y;
  gint region_width;
  gint region_height;
  gint grid_columns;
  gint grid_rows;

  const gchar* backend; /* "cpu" or "cuda". */
  const gchar* memory;  /* "host", "mapped", "unified", "pageable", "staged", "cuda" or "nvmm". */
  guint64 copied_bytes; /* How much of this frame the element copied. */
} GstResidualInfo;

/** Exact totals over the residuals of one filter. */
typedef struct {
  guint64 count;
  gint64 sum;
  guint64 sum_abs;
  guint64 sum_sq; /* G_MAXUINT64 if `saturated`. */
  gboolean saturated;

  /*< private >*/
  guint64 _gst_reserved[GST_PADDING];
} GstResidualSums;

#define GST_RESIDUAL_HISTOGRAM_BINS 256

/** The samples of the region that are not ignored. */
typedef struct {
  guint64 count;
  gint min; /* In sample units. Both are 0 if `count` is. */
  gint max;
  guint64 bins[GST_RESIDUAL_HISTOGRAM_BINS]; /* A sample's bin is its top 8 bits. */

  /*< private >*/
  guint64 _gst_reserved[GST_PADDING];
} GstResidualHistogram;

/** Stands for all tiles together. Single tiles are numbered row by row, from 0. */
#define GST_RESIDUAL_ALL_TILES (-1)

/** The result owns it. */
GST_RESIDUAL_API
const GstResidualInfo* gst_residual_result_get_info(GstResidualResult* result);

/**
 * Stores the index of the muxer's pad that the frame came in by in `*source`. Returns FALSE and
 * leaves that alone unless the frame was measured in a DeepStream batch.
 */
GST_RESIDUAL_API
gboolean gst_residual_result_get_source(GstResidualResult* result, guint* source);

/** Filters are numbered from 0, in the order of `filters` with its banks expanded. */
GST_RESIDUAL_API
gint gst_residual_result_get_n_filters(GstResidualResult* result);

/** The preset's name, or the one that its taps were given. */
GST_RESIDUAL_API
const gchar* gst_residual_result_get_filter_name(GstResidualResult* result, gint filter);

/** The index of the filter with that name, or -1. */
GST_RESIDUAL_API
gint gst_residual_result_find_filter(GstResidualResult* result, const gchar* name);

/** `tile` is below grid_columns * grid_rows, or is GST_RESIDUAL_ALL_TILES. */
GST_RESIDUAL_API
GstResidualSums gst_residual_result_get_sums(GstResidualResult* result, gint filter, gint tile);

/**
 * Stores the sums of r(this frame) - r(the previous measured frame) in `*change`. Returns FALSE and
 * leaves that alone if nothing asked for `temporal`, or there was no frame to compare with.
 */
GST_RESIDUAL_API
gboolean gst_residual_result_get_change(GstResidualResult* result, gint filter, gint tile,
                                        GstResidualSums* change);

/** Returns FALSE and leaves `*histogram` alone if nothing asked for `histogram`. */
GST_RESIDUAL_API
gboolean gst_residual_result_get_histogram(GstResidualResult* result,
                                           GstResidualHistogram* histogram);

/**
 * The SRM features that `features` asked for, and their number in `*count`: 34,671 for srm, and
 * 12,753 for srmq1. Without any, it gives NULL and 0.
 */
GST_RESIDUAL_API
const gfloat* gst_residual_result_get_features(GstResidualResult* result, gsize* count);

/** The names of all measures, such as "sharpness", followed by NULL. */
GST_RESIDUAL_API
const gchar* const* gst_residual_measure_names(void);

/**
 * Stores a measure in `*value`. Returns FALSE and leaves that alone if the name is unknown, or what
 * the measure needs was not computed, is empty or is saturated. Measures are in sample units, but
 * for "clipped_dark" and "clipped_bright": those are shares from 0 to 1, and no single tile has
 * them.
 */
GST_RESIDUAL_API
gboolean gst_residual_result_get_measure(GstResidualResult* result, const gchar* name, gint tile,
                                         gdouble* value);

/* ---- Objects ---- */

/** A detector's box that `objects` measured. */
typedef struct {
  gboolean has_id; /* FALSE for a DeepStream object that no tracker follows. */
  guint64 id;
  const gchar* class_name;
  gint x; /* The box, clipped to the frame, in pixels. All are 0 if nothing is left. */
  gint y;
  gint width;
  gint height;

  /*< private >*/
  guint64 _gst_reserved[GST_PADDING];
} GstResidualObject;

/** Objects are numbered from 0, in the order in which the frame listed them. */
GST_RESIDUAL_API
gint gst_residual_result_get_n_objects(GstResidualResult* result);

/** The result owns it. */
GST_RESIDUAL_API
const GstResidualObject* gst_residual_result_get_object(GstResidualResult* result, gint object);

/** Its count is 0 if the box is smaller than the filter. */
GST_RESIDUAL_API
GstResidualSums gst_residual_result_get_object_sums(GstResidualResult* result, gint object,
                                                    gint filter);

/** As gst_residual_result_get_measure(). An object has no change and no histogram. */
GST_RESIDUAL_API
gboolean gst_residual_result_get_object_measure(GstResidualResult* result, gint object,
                                                const gchar* name, gdouble* value);

/** The object's entry in the record. Free it with g_free(). */
GST_RESIDUAL_API
gchar* gst_residual_result_object_to_json(GstResidualResult* result, gint object);

/* ---- Health ---- */

typedef enum {
  GST_RESIDUAL_HEALTH_NONE,     /* The frame has not been through `residualhealth`. */
  GST_RESIDUAL_HEALTH_LEARNING, /* There is no baseline yet. */
  GST_RESIDUAL_HEALTH_OK,       /* The scene is there, and measurably sharp. */
  GST_RESIDUAL_HEALTH_ALARM,    /* gst_residual_result_get_alarms() says which. */
  GST_RESIDUAL_HEALTH_UNKNOWN,  /* The picture shows too little to tell. */
} GstResidualHealthState;

/** "learning", "ok", "alarm" or "unknown", and NULL for GST_RESIDUAL_HEALTH_NONE. */
GST_RESIDUAL_API
const gchar* gst_residual_health_get_name(GstResidualHealthState health);

/** What `residualhealth` made of the camera at this frame. */
GST_RESIDUAL_API
GstResidualHealthState gst_residual_result_get_health(GstResidualResult* result);

/** The names of the raised alarms, followed by NULL. The list itself is never NULL. */
GST_RESIDUAL_API
const gchar* const* gst_residual_result_get_alarms(GstResidualResult* result);

/* ---- The record ---- */

typedef enum {
  GST_RESIDUAL_RECORD_DEFAULT = 0,
  GST_RESIDUAL_RECORD_TILES = 1 << 0, /* Also give the sums of every tile. */
  GST_RESIDUAL_RECORD_TIME = 1 << 1,  /* Also give `time`, which differs when a file is replayed. */
  GST_RESIDUAL_RECORD_FEATURES = 1 << 2, /* Also give the SRM features, in JSON only. */
} GstResidualRecordFlags;

/** One line of JSON, without a line feed. Free it with g_free(). */
GST_RESIDUAL_API
gchar* gst_residual_result_to_json(GstResidualResult* result, GstResidualRecordFlags flags);

/** A CSV row for each filter, and each tile, all ending in a line feed. Free it with g_free(). */
GST_RESIDUAL_API
gchar* gst_residual_result_to_csv(GstResidualResult* result, GstResidualRecordFlags flags);

/** The record, timed now, of an alarm with no frame, such as "stalled". Free it with g_free(). */
GST_RESIDUAL_API
gchar* gst_residual_alarm_to_json(const gchar* camera, const gchar* alarm);

/** The same as one CSV row, ending in a line feed. Free it with g_free(). */
GST_RESIDUAL_API
gchar* gst_residual_alarm_to_csv(const gchar* camera, const gchar* alarm);

/** The row that names the CSV columns, ending in a line feed. It is the same for any flags. */
GST_RESIDUAL_API
const gchar* gst_residual_csv_header(void);

/* ---- Files of records ---- */

/**
 * A file that grows by whole records, as `residualsink` and `gst-residual run` write it. It is for
 * one thread at a time. Errors are in G_FILE_ERROR, and name the file.
 */
typedef struct _GstResidualFile GstResidualFile;

typedef enum {
  GST_RESIDUAL_FILE_DEFAULT = 0,
  GST_RESIDUAL_FILE_CSV = 1 << 0,       /* It starts with the CSV header. */
  GST_RESIDUAL_FILE_HOLD_FIFO = 1 << 1, /* A FIFO needs no reader yet, and readers may leave. */
} GstResidualFileFlags;

/** Creates the file or appends to it; "-" is standard output. Other CSV columns are an error. */
GST_RESIDUAL_API
GstResidualFile* gst_residual_file_open(const gchar* path, GstResidualFileFlags flags,
                                        GError** error);

/**
 * Writes `lines`, each ending in a line feed, at once and unbuffered. First it ends a torn last
 * line and writes a missing header, even if `lines` is "". After an error it can be tried again.
 */
GST_RESIDUAL_API
gboolean gst_residual_file_append(GstResidualFile* file, const gchar* lines, GError** error);

/** Waits until what was appended is on the disk. */
GST_RESIDUAL_API
gboolean gst_residual_file_sync(GstResidualFile* file, GError** error);

GST_RESIDUAL_API
void gst_residual_file_close(GstResidualFile* file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstResidualFile, gst_residual_file_close)

/* ---- The meta ---- */

/** A GstCustomMeta that holds a result. Each `residual` adds one for each frame it measures. */
typedef struct _GstResidualMeta GstResidualMeta;

#define GST_RESIDUAL_META_NAME "GstResidualMeta"
#define GST_RESIDUAL_META_API_TYPE (gst_residual_meta_api_get_type())

/** Also registers the meta. */
GST_RESIDUAL_API
GType gst_residual_meta_api_get_type(void);

/** The first meta on the buffer, or NULL. */
GST_RESIDUAL_API
GstResidualMeta* gst_buffer_get_residual_meta(GstBuffer* buffer);

/** The next meta, in the order they were added, or NULL. `*state` must be NULL at first. */
GST_RESIDUAL_API
GstResidualMeta* gst_buffer_iterate_residual_meta(GstBuffer* buffer, gpointer* state);

/** Adds a meta that takes its own reference to `result`. The buffer must be writable. */
GST_RESIDUAL_API
GstResidualMeta* gst_buffer_add_residual_meta(GstBuffer* buffer, GstResidualResult* result);

/** The meta owns the result. */
GST_RESIDUAL_API
GstResidualResult* gst_residual_meta_get_result(GstResidualMeta* meta);

/**
 * Gives one of a writable buffer's metas a new result, with the same sums and this health. Other
 * buffers keep the old result; this meta drops its reference to it. `alarms` ends in NULL, or is
 * NULL.
 */
GST_RESIDUAL_API
void gst_buffer_set_residual_health(GstBuffer* buffer, GstResidualMeta* meta,
                                    GstResidualHealthState health, const gchar* const* alarms);

/* ---- Bus messages ---- */

/** The result in a message from `residual post-messages=true`, or NULL. The message owns it. */
GST_RESIDUAL_API
GstResidualResult* gst_residual_message_get_result(GstMessage* message);

/** The domain of the elements' bus errors. Those of a record file are in GST_RESOURCE_ERROR. */
#define GST_RESIDUAL_ERROR (gst_residual_error_quark())

typedef enum {
  GST_RESIDUAL_ERROR_FAILED, /* None of the below. */
  /*
   * A property's value was refused, and the old one stays. It is posted at once if the element has
   * a bus. An element that is not running also fails to reach READY or PAUSED, and posts it again,
   * until the property gets a good value. Reaching READY needs no GPU and no links.
   */
  GST_RESIDUAL_ERROR_PROPERTY,
  GST_RESIDUAL_ERROR_FORMAT,      /* Unsupported caps, or properties that do not suit them. */
  GST_RESIDUAL_ERROR_FRAME,       /* A buffer is short, or its memory cannot be read. */
  GST_RESIDUAL_ERROR_ZERO_COPY,   /* `require-zero-copy` is set, and a frame needs a copy. */
  GST_RESIDUAL_ERROR_UNAVAILABLE, /* CUDA or a memory route is needed, and is not there. */
  /* CUDA failed while working. The context may be lost, and only a new process gets another. */
  GST_RESIDUAL_ERROR_CUDA,
} GstResidualError;

GST_RESIDUAL_API
GQuark gst_residual_error_quark(void);

G_END_DECLS

#endif
