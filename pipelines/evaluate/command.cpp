// `gst-residual evaluate`: how well the alarms do on footage that faults are injected into.

#include <CLI/CLI.hpp>
#include <cmath>
#include <iostream>

#include "commands.hpp"
#include "evaluate/report.hpp"

namespace residual::evaluate {
namespace {

struct Options {
  std::vector<std::string> files;
  std::vector<double> sigmas = {2, 5};
  double fps = 15;
  std::optional<double> required_percent;
  Setup setup;
};

/// Less noise than this may round to none.
constexpr double kLeastSigma = 0.5;

void try_incidents(const Footage& footage, const Options& options, Report& report) {
  const Image& first = footage.frames.front();
  const bool still = footage.frames.size() == 1;
  std::cerr << footage.name << ": " << first.width << 'x' << first.height << ", "
            << (still ? "a still picture" : std::to_string(footage.frames.size()) + " frames")
            << '\n';
  int trial = 0;
  for (const double sigma : options.sigmas) {
    if (still && sigma < kLeastSigma) {
      throw std::runtime_error("a still picture needs --noise of 0.5 or more, or it is frozen");
    }
    for (const Incident& incident : incidents()) {
      // In a video, the incidents start at scattered times, so that they meet whatever it shows.
      const double delay = still ? 0 : trial++ * 7 % 13;
      report.add(footage, incident, sigma,
                 run_trial(footage, incident, sigma, delay, options.setup));
    }
  }
}

int run(const Options& options) {
  Report report;
  for (const std::string& file : options.files) {
    try_incidents(load_footage(file, options.fps), options, report);
  }
  if (options.files.empty()) {
    for (const Footage& scene : generated_footage(options.fps)) {
      try_incidents(scene, options, report);
    }
  }
  report.print(std::cout);
  if (!std::cout.flush()) throw std::runtime_error("cannot write the report");
  if (!options.required_percent || report.reaches(*options.required_percent)) {
    return commands::kSuccess;
  }
  std::cerr << "The alarms fell short of --require " << *options.required_percent << ".\n";
  return commands::kFailure;
}

/// CLI::Range lets "nan" through.
CLI::Validator between(double low, double high) {
  const auto is_number = [](const std::string& text) {
    return std::isnan(std::strtod(text.c_str(), nullptr)) ? text + " is not a number" : "";
  };
  return CLI::Range(low, high) & CLI::Validator(is_number, "");
}

}  // namespace
}  // namespace residual::evaluate

namespace residual::commands {

Action declare_evaluate(CLI::App& command) {
  using evaluate::between;
  const auto options = std::make_shared<evaluate::Options>();
  command
      .add_option("files", options->files,
                  "Videos or pictures from a healthy, fixed camera (default: generated scenes)")
      ->check(CLI::ExistingFile);
  command
      .add_option("--noise", options->sigmas, "Sigmas of the sensor noise to add, such as 2,5,15")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(between(0, 50))
      ->capture_default_str();
  command.add_option("--fps", options->fps, "The most frames a second to play")
      ->check(between(1, 120))
      ->capture_default_str();
  command
      .add_option("--require", options->required_percent,
                  "Fail unless this percentage of faults is detected and nothing harmless alarms")
      ->check(between(0, 100));
  command.add_option("--grid", options->setup.grid, "residual's grid");
  for (const auto& [name, most] : {std::pair{"learn", 600}, {"hold", 600}, {"sensitivity", 1}}) {
    const auto set = [options, name = name](double value) { options->setup.health[name] = value; };
    command
        .add_option_function<double>(std::string("--") + name, set,
                                     std::string("residualhealth's ") + name)
        ->check(between(0, most));
  }
  return [options] { return evaluate::run(*options); };
}

}  // namespace residual::commands
