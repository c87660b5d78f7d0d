/*
 * Stands in for DeepStream's headers, with only the names that the plugin and its tests use. The
 * layout is that of DeepStream 9 on a 64-bit machine, so that the same tests also run against
 * NVIDIA's own meta libraries. The assertions at the end hold it there.
 */
#pragma once

#include <gst/gst.h>
#include <nvll_osd_struct.h>
#include <stddef.h>

#define MAX_LABEL_SIZE 128
#define UNTRACKED_OBJECT_ID G_MAXUINT64

enum NvDsMetaType : int {
  NVDS_BATCH_META = 1,
  NVDS_PAYLOAD_META = 8,
  NVDS_AUDIO_BATCH_META = 25,
  NVDS_START_USER_META = 8193,
};

enum { NVDS_BATCH_GST_META = 4097, NVDS_BUFFER_GST_AS_FRAME_USER_META = 4100 };

using NvDsMetaCopyFunc = gpointer (*)(gpointer data, gpointer user_data);
using NvDsMetaReleaseFunc = void (*)(gpointer data, gpointer user_data);

struct NvDsBatchMeta;

struct NvDsBaseMeta {
  NvDsBatchMeta* batch_meta;
  NvDsMetaType meta_type;
  gpointer unused;
  NvDsMetaCopyFunc copy_func;
  NvDsMetaReleaseFunc release_func;
};

struct NvDsBatchMeta {
  NvDsBaseMeta base_meta;
  guint max_frames_in_batch;
  guint num_frames_in_batch;
  gpointer unused_1[6];
  GList* frame_meta_list;
  gpointer unused_2;
  GRecMutex meta_mutex;
  gpointer unused_3[8];
};

struct NvDsFrameMeta {
  NvDsBaseMeta base_meta;
  guint pad_index;
  guint batch_id;
  gpointer unused_1;
  guint64 buf_pts;
  gpointer unused_2;
  guint source_id;
  gint num_surfaces_per_frame;
  gpointer unused_3[3];
  GList* obj_meta_list;
  GList* display_meta_list;
  GList* frame_user_meta_list;
  gpointer unused_4[5];
  struct {
    gpointer unused[2];
    const gchar* sensor_id;
    const gchar* sensor_name;
  } sensorInfo_meta;
  gpointer unused_5[4];
};

struct NvDsObjectMeta {
  NvDsBaseMeta base_meta;
  gpointer unused_1;
  gint unique_component_id;
  gint class_id;
  guint64 object_id;
  gpointer unused_2[5];
  NvOSD_RectParams rect_params;
  gpointer unused_3[16];
  gchar obj_label[MAX_LABEL_SIZE];
  gpointer unused_4;
  GList* obj_user_meta_list;
  gpointer unused_5[8];
};

struct NvDsDisplayMeta {
  NvDsBaseMeta base_meta;
  guint num_rects;
  guint num_labels;
  gpointer unused_1[226];
  NvOSD_TextParams text_params[16];
  gpointer unused_2[440];
};

struct NvDsUserMeta {
  NvDsBaseMeta base_meta;
  gpointer user_meta_data;
};

struct NvDsMeta {
  GstMeta meta;
  gpointer meta_data;
  gpointer user_data;
  gint meta_type;
  NvDsMetaCopyFunc copyfunc;
  NvDsMetaReleaseFunc freefunc;
  NvDsMetaCopyFunc gst_to_nvds_meta_transform_func;
  NvDsMetaReleaseFunc gst_to_nvds_meta_release_func;
};

extern "C" {
GType nvds_meta_api_get_type();
NvDsMeta* gst_buffer_add_nvds_meta(GstBuffer* buffer, gpointer data, gpointer user_data,
                                   NvDsMetaCopyFunc copy, NvDsMetaReleaseFunc release);
NvDsBatchMeta* gst_buffer_get_nvds_batch_meta(GstBuffer* buffer);
void nvds_copy_gst_meta_to_frame_meta(GstBuffer* from, NvDsBatchMeta* batch, NvDsFrameMeta* frame);

NvDsBatchMeta* nvds_create_batch_meta(guint capacity);
gpointer nvds_batch_meta_copy_func(gpointer batch, gpointer user_data);
void nvds_batch_meta_release_func(gpointer batch, gpointer user_data);
void nvds_acquire_meta_lock(NvDsBatchMeta* batch);
void nvds_release_meta_lock(NvDsBatchMeta* batch);
NvDsMetaType nvds_get_user_meta_type(gchar* name);

NvDsFrameMeta* nvds_acquire_frame_meta_from_pool(NvDsBatchMeta* batch);
NvDsObjectMeta* nvds_acquire_obj_meta_from_pool(NvDsBatchMeta* batch);
NvDsDisplayMeta* nvds_acquire_display_meta_from_pool(NvDsBatchMeta* batch);
NvDsUserMeta* nvds_acquire_user_meta_from_pool(NvDsBatchMeta* batch);

void nvds_add_frame_meta_to_batch(NvDsBatchMeta* batch, NvDsFrameMeta* frame);
void nvds_add_obj_meta_to_frame(NvDsFrameMeta* frame, NvDsObjectMeta* object,
                                NvDsObjectMeta* parent);
void nvds_add_display_meta_to_frame(NvDsFrameMeta* frame, NvDsDisplayMeta* display);
void nvds_add_user_meta_to_frame(NvDsFrameMeta* frame, NvDsUserMeta* meta);
void nvds_add_user_meta_to_obj(NvDsObjectMeta* object, NvDsUserMeta* meta);
void nvds_remove_user_meta_from_frame(NvDsFrameMeta* frame, NvDsUserMeta* meta);
void nvds_copy_frame_meta(NvDsFrameMeta* from, NvDsFrameMeta* to);
}

static_assert(sizeof(NvDsMeta) == 72 && sizeof(NvDsBatchMeta) == 192 && sizeof(NvDsUserMeta) == 48);
static_assert(sizeof(NvDsFrameMeta) == 232 && offsetof(NvDsFrameMeta, source_id) == 72 &&
              offsetof(NvDsFrameMeta, obj_meta_list) == 104);
static_assert(sizeof(NvDsObjectMeta) == 552 && offsetof(NvDsObjectMeta, rect_params) == 104 &&
              offsetof(NvDsObjectMeta, obj_user_meta_list) == 480);
static_assert(sizeof(NvDsDisplayMeta) == 7040 && offsetof(NvDsDisplayMeta, text_params) == 1856);
