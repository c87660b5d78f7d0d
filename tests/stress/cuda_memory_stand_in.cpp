#include "stress/cuda_memory_stand_in.hpp"

#pragma GCC visibility push(default)
#include <gst/cuda/gstcudamemory.h>
#pragma GCC visibility pop

#include <cstring>

#include "support/gpu.hpp"

namespace residual::test {
namespace {

constexpr const char* kHandleKey = "context-handle";

struct StandIn : GstCudaMemory {
  std::vector<guint8> on_host;
  std::shared_ptr<void> on_device;
  Ref<GstObject> owner;
};

StandIn* stand_in_of(GstMemory* memory) {
  return static_cast<StandIn*>(GST_CUDA_MEMORY_CAST(memory));
}

void init_class(gpointer klass, gpointer /*data*/) {
  GST_ALLOCATOR_CLASS(klass)->free = [](GstAllocator*, GstMemory* memory) {
    delete stand_in_of(memory);
  };
}

void init_instance(GTypeInstance* instance, gpointer /*klass*/) {
  GstAllocator* allocator = GST_ALLOCATOR(instance);
  allocator->mem_type = GST_CUDA_MEMORY_TYPE_NAME;
  allocator->mem_map_full = [](GstMemory* memory, GstMapInfo* info, gsize) {
    guint flags = 0;  // GST_MAP_CUDA is outside the range of the enum.
    std::memcpy(&flags, &info->flags, sizeof flags);
    StandIn& frame = *stand_in_of(memory);
    return (flags & GST_MAP_CUDA) != 0 ? frame.on_device.get() : frame.on_host.data();
  };
  allocator->mem_unmap = [](GstMemory*) {};
}

Ref<GstObject> new_allocator() {
  static const GType type = g_type_register_static_simple(
      GST_TYPE_ALLOCATOR, "CudaStandInAllocator", sizeof(GstAllocatorClass), init_class,
      sizeof(GstAllocator), init_instance, GTypeFlags(0));
  return Ref<GstObject>(GST_OBJECT(gst_object_ref_sink(g_object_new(type, nullptr))));
}

}  // namespace

GstMemory* new_cuda_memory(const Picture& picture) {
  const std::shared_ptr<cuda::Device> device = gpu();
  const std::vector<guint8> bytes = bytes_of(buffer_of(picture).get());
  auto* memory =
      new StandIn{{}, bytes, device->allocate(Memory::Device, bytes.size()), new_allocator()};
  device->upload(memory->on_device.get(), bytes.data(), bytes.size());

  // Any object will do as the context, which is only referenced and asked for its handle.
  g_object_set_data(G_OBJECT(memory->owner.get()), kHandleKey, device->context());
  memory->context = reinterpret_cast<GstCudaContext*>(memory->owner.get());
  gst_video_info_set_format(&memory->info, gst_video_format_from_string(picture.format.c_str()),
                            picture.width, picture.height);
  gst_memory_init(&memory->mem, GST_MEMORY_FLAG_NO_SHARE, GST_ALLOCATOR(memory->owner.get()),
                  nullptr, bytes.size(), 0, 0, bytes.size());
  return &memory->mem;
}

}  // namespace residual::test

gboolean gst_is_cuda_memory(GstMemory* mem) {
  return gst_memory_is_type(mem, GST_CUDA_MEMORY_TYPE_NAME);
}

gpointer gst_cuda_context_get_handle(GstCudaContext* ctx) {
  return g_object_get_data(G_OBJECT(ctx), residual::test::kHandleKey);
}

#if GST_CHECK_VERSION(1, 24, 0)
GstCudaStream* gst_cuda_memory_get_stream(GstCudaMemory* /*mem*/) {
  return nullptr;
}
#endif
