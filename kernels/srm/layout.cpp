#include "srm/layout.hpp"

#include <string>

namespace residual {
namespace srm {
namespace {

FirstBins list_first_bins() {
  FirstBins first = {{kBins / 2}, {}};
  int spam_size = 1;
  int minmax_size = 0;
  for (int bin = 0; bin < kBins; ++bin) {
    if (bin > reversed(bin)) continue;
    first.minmax[minmax_size++] = bin;
    if (bin < negated(bin) && bin <= negated(reversed(bin))) first.spam[spam_size++] = bin;
  }
  return first;
}

void add_part(Layout& layout, const Family& family, int row, const std::string& class_name) {
  const Class& its_class = kClasses[family.class_id];
  const Row& its_row = its_class.rows[row];
  const int at = family.counts_at + its_class.histograms_before(row) * kBins;
  const Part part = {family,
                     row,
                     its_row.kind,
                     its_class.side,
                     its_row.scans[kHorizontal].size(),
                     {at, at + its_class.histograms() * kBins},
                     layout.features};
  layout.parts.push_back(part);
  layout.features += part.features();

  constexpr const char* kSuffixes[] = {"_q1", "_q15", "_q2"};
  const std::string name = class_name + "_" + its_row.name + kSuffixes[family.half_steps - 2];
  if (layout.submodels.empty() || layout.submodels.back().name != name) {
    layout.submodels.push_back({name, part.features_at, 0});
  }
  layout.submodels.back().size += part.features();
}

Layout lay_out(const std::vector<int>& steps) {
  Layout layout;
  layout.first_bins = list_first_bins();
  for (int id = 0; id < kClassCount; ++id) {
    for (const int half_steps : steps) {
      if (id == kS1 && half_steps == 3) continue;  // It would give the same levels as q = 2.
      const Family family = {id, half_steps, layout.counts};
      layout.counts += kScans * kClasses[id].histograms() * kBins;
      for (int row = 0; row < kClasses[id].row_count; ++row) {
        if (id < kS3x3 || row != halves::kSquareRow) {
          add_part(layout, family, row, kClasses[id].name);
        } else if (id == kS5x5) {
          add_part(layout, layout.families[layout.families.size() - steps.size()], row, "s35");
          add_part(layout, family, row, "s35");
        }
      }
      layout.families.push_back(family);
    }
  }
  return layout;
}

}  // namespace

const Layout& layout_of(SrmModel model) {
  // Never destroyed, as another thread may still be counting while the process exits.
  static const Layout& whole = *new Layout(lay_out({2, 3, 4}));
  static const Layout& q1 = *new Layout(lay_out({2}));
  return model == SrmModel::Srm ? whole : q1;
}

void require_fit(const Plane& plane) {
  if (plane.sampling.depth != 8) {
    throw Error("SRM features need samples of 8 bits, and these have " +
                std::to_string(plane.sampling.depth));
  }
  const Rect& region = plane.region;
  if (region.width < kMinSrmSide || region.height < kMinSrmSide) {
    throw Error("SRM features need at least 8x8 samples, not " + std::to_string(region.width) +
                "x" + std::to_string(region.height));
  }
}

}  // namespace srm

const std::vector<Submodel>& srm_submodels(SrmModel model) {
  return srm::layout_of(model).submodels;
}

int srm_dimension(SrmModel model) {
  return srm::layout_of(model).features;
}

}  // namespace residual
