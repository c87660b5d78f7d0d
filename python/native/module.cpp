// gst_residual._native: the C++ API as Python sees it. _native.pyi declares the same.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include <chrono>

#include "core/measures.hpp"
#include "frames.hpp"
#include "runner.hpp"

namespace residual::python {
namespace {

using namespace std::chrono_literals;
using Box = std::tuple<int, int, int, int>;

template <typename Value>
using HostOutput = nb::ndarray<Value, nb::c_contig, nb::device::cpu>;

/// At exit, Python before 3.14 unwinds a daemon thread that asks for the GIL. That would abort the
/// process, so the thread sleeps instead.
void take_gil(PyThreadState* thread) noexcept {
  try {
    PyEval_RestoreThread(thread);
  } catch (...) {
    for (;;) pause();
  }
}

struct GilReleased {
  std::unique_ptr<PyThreadState, decltype(&take_gil)> thread{PyEval_SaveThread(), take_gil};
};

template <typename Work>
auto without_gil(Work work) {
  const GilReleased released;
  return work();
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const CudaError& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  } catch (const Error& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  }
}

nb::dict describe(const Filter& filter, const FilterSums& sums) {
  nb::dict entry;
  nb::dict tiles;
  entry["name"] = filter.name();
  const auto add = [&](const char* name, auto member) {
    entry[name] = sums.total.*member;
    nb::list values;
    for (const Sums& tile : sums.tiles) values.append(tile.*member);
    tiles[name] = values;
  };
  add("count", &Sums::count);
  add("sum", &Sums::sum);
  add("sum_abs", &Sums::sum_abs);
  add("sum_sq", &Sums::sum_sq);
  entry["saturated"] = sums.total.saturated;
  if (sums.tiles.size() > 1) entry["tiles"] = tiles;
  return entry;
}

nb::dict measure(Runner& runner, const Frames& frames, const Bank& bank, std::pair<int, int> grid,
                 const std::optional<Box>& box) {
  const FrameView& frame = frames.views().at(0);
  Request request = {bank, {grid.first, grid.second}};
  if (box) request.roi = std::apply([](auto... sides) { return Rect{sides...}; }, *box);
  const Runner::Measured measured = without_gil([&] { return runner.measure(frame, request); });

  nb::dict values;
  for (const Measure& found : all_measures(bank, measured.sums, {})) {
    values[found.name] = found.value;
  }
  nb::list filters;
  for (std::size_t i = 0; i < bank.size(); ++i) {
    filters.append(describe(bank.filters()[i], measured.sums[i]));
  }
  const Rect region = clip(request.roi, frame.width, frame.height);
  nb::dict record;
  record["backend"] = measured.on_gpu ? "cuda" : "cpu";
  record["memory"] = frames.device() ? "cuda" : measured.on_gpu ? "staged" : "host";
  record["copied_bytes"] = measured.copied_bytes;
  record["region"] = std::vector{region.x, region.y, region.width, region.height};
  record["grid"] = std::vector{grid.first, grid.second};
  record["measures"] = values;
  record["filters"] = filters;
  return record;
}

auto map_shapes(const Frames& frames, const Bank& bank) {
  std::vector<std::tuple<std::string, std::size_t, std::size_t>> shapes;
  for (const Filter& filter : bank.filters()) {
    const auto [rows, cols] = map_shape(frames.views().at(0), filter);
    shapes.emplace_back(filter.name(), rows, cols);
  }
  return shapes;
}

/// One more than the residuals, as neither CUDA nor DLPack gives an empty array an address.
std::size_t map_room(const Frames& frames, const Bank& bank) {
  std::size_t room = 1;
  for (const auto& [name, rows, cols] : map_shapes(frames, bank)) room += rows * cols;
  return room;
}

void map_on_host(Runner& runner, const Frames& frames, const Bank& bank,
                 const HostOutput<std::int32_t>& out) {
  if (frames.device() || out.size() < map_room(frames, bank)) throw Error("the output is unfit");
  without_gil([&] { runner.map(frames.views().at(0), bank, out.data()); });
}

nb::ndarray<nb::array_api, std::int32_t> map_on_device(Runner& runner, const Frames& frames,
                                                       const Bank& bank) {
  using Memory = std::shared_ptr<void>;
  const int device = frames.device().value();
  const std::size_t room = map_room(frames, bank);
  auto memory = std::make_unique<Memory>();
  without_gil([&] {
    *memory = runner.allocate_on_device(room * sizeof(std::int32_t));
    runner.map(frames.views().at(0), bank, static_cast<std::int32_t*>(memory->get()));
  });
  void* data = memory->get();
  const nb::capsule owner(memory.release(),
                          [](void* held) noexcept { delete static_cast<Memory*>(held); });
  return {data, {room}, owner, {}, nb::dtype<std::int32_t>(), nb::device::cuda::value, device};
}

void extract(Runner& runner, const std::vector<const Frames*>& stacks, SrmModel model,
             const HostOutput<float>& out) {
  BatchSession::Frames frames;
  for (const Frames* stack : stacks) {
    frames.insert(frames.end(), stack->views().begin(), stack->views().end());
  }
  if (out.size() != frames.size() * srm_dimension(model)) throw Error("the output is unfit");

  // Seldom, because another thread may take milliseconds to hand over the GIL.
  auto checked = std::chrono::steady_clock::now();
  PyThreadState* thread = PyThreadState_Get();
  const auto heed_ctrl_c = [&] {
    if (std::chrono::steady_clock::now() - checked < 200ms) return;
    take_gil(thread);
    const std::unique_ptr<PyThreadState, decltype(&PyEval_ReleaseThread)> held(
        thread, PyEval_ReleaseThread);
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    checked = std::chrono::steady_clock::now();
  };
  without_gil([&] { runner.extract(frames, model, out.data(), heed_ctrl_c); });
}

auto submodels(SrmModel model) {
  std::vector<std::tuple<std::string, int, int>> all;
  for (const Submodel& one : srm_submodels(model)) all.emplace_back(one.name, one.offset, one.size);
  return all;
}

void define(nb::module_& module) {
  nb::set_leak_warnings(false);  // A daemon thread may still hold objects at exit.
  nb::register_exception_translator(translate);

  nb::enum_<Processor>(module, "Processor")
      .value("auto", Processor::Auto)
      .value("cpu", Processor::Cpu)
      .value("cuda", Processor::Cuda);
  nb::enum_<SrmModel>(module, "Model").value("srm", SrmModel::Srm).value("srmq1", SrmModel::SrmQ1);

  nb::class_<Filter>(module, "Filter")
      .def(nb::init<std::string, const Filter::Matrix&>())
      .def_prop_ro("name", &Filter::name)
      .def("same_taps", &Filter::same_taps);
  nb::class_<Bank>(module, "Bank").def(nb::init<std::vector<Filter>>());
  nb::class_<Frames>(module, "Frames")
      .def_static("of", &Frames::of, nb::arg().noconvert())
      .def_prop_ro("device", &Frames::device)
      .def("map_shapes", map_shapes)
      .def("map_room", map_room);
  nb::class_<Runner>(module, "Runner")
      .def(nb::init<Processor, int>(), nb::call_guard<GilReleased>())
      .def("measure", measure, nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("map_on_host", map_on_host, nb::arg(), nb::arg(), nb::arg().noconvert())
      .def("map_on_device", map_on_device)
      .def("extract", extract, nb::arg(), nb::arg(), nb::arg().noconvert());

  module.attr("version") = RESIDUAL_VERSION;
  module.def("preset", preset);
  module.def("submodels", submodels);
  module.def("dimension", srm_dimension);
}

}  // namespace
}  // namespace residual::python

NB_MODULE(_native, module) {
  residual::python::define(module);
}
