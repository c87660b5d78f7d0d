#include <clocale>
#include <filesystem>
#include <fstream>

#include "plugin/harness.hpp"
#include "plugin/output_file.hpp"
#include "support/catch.hpp"

using namespace residual;
using namespace residual::test;

namespace {

const std::string kWorkedExample =
    "residual backend=cpu camera=gate grid=2x1 filters=\"mine: [[1,0],[0,-2]]\"";

GstFlowReturn push_example(Harness& harness, GstClockTime pts = 0) {
  Picture picture = noise_picture("GRAY8", 4, 3);
  picture.bytes = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 20};
  harness.expect(picture);
  Ref<GstBuffer> buffer = buffer_of(picture);
  GST_BUFFER_PTS(buffer.get()) = pts;
  return harness.push(std::move(buffer));
}

void write_example(const OutputFile& output, const std::string& options,
                   const char* camera = "gate") {
  Harness harness(kWorkedExample + " ! residualsink async=false location=" + output.path() + " " +
                  options);
  harness.set("camera", camera);
  REQUIRE(push_example(harness) == GST_FLOW_OK);
}

}  // namespace

TEST_CASE("the worked example's record") {
  const OutputFile output;
  write_example(output, "tiles=true");
  CHECK(output.lines() ==
        std::vector<std::string>{
            R"({"version":1,"camera":"gate","frame":0,"pts_ns":0,"width":4,"height":3,)"
            R"("format":"GRAY8","channel":"luma","range":"full","bit_depth":8,"backend":"cpu",)"
            R"("memory":"host","copied_bytes":0,"region":[0,0,4,3],"grid":[2,1],"measures":{},)"
            R"("filters":[{"name":"mine","count":6,"sum":-100,"sum_abs":100,"sum_sq":2004,)"
            R"("saturated":false,"tiles":{"count":[4,2],"sum":[-54,-46],"sum_abs":[54,46],)"
            R"("sum_sq":[746,1258]}}]})"});
}

TEST_CASE("the worked example's CSV rows") {
  const OutputFile output;
  write_example(output, "format=csv tiles=true");
  const std::string frame = "1,gate,0,0,4,3,GRAY8,luma,full,8,cpu,host,0,0,0,4,3,2,1,,,mine,";
  const std::string header =
      "version,camera,frame,pts_ns,width,height,format,channel,range,bit_depth,backend,memory,"
      "copied_bytes,region_x,region_y,region_width,region_height,grid_columns,grid_rows,health,"
      "alarms,filter,tile,count,sum,sum_abs,sum_sq,saturated,brightness,contrast,sharpness,noise,"
      "tenengrad,time";
  CHECK(output.lines() == std::vector<std::string>{header, frame + ",6,-100,100,2004,false,,,,,,",
                                                   frame + "0,4,-54,54,746,false,,,,,,",
                                                   frame + "1,2,-46,46,1258,false,,,,,,"});
}

TEST_CASE("a frame without a timestamp has a null one, and tiles are only given on request") {
  const OutputFile output;
  Harness harness(kWorkedExample + " ! residualsink async=false location=" + output.path());
  REQUIRE(push_example(harness, GST_CLOCK_TIME_NONE) == GST_FLOW_OK);
  CHECK_THAT(output.lines().at(0),
             ContainsSubstring(R"("pts_ns":null)") && !ContainsSubstring("tiles"));
}

TEST_CASE("a label stays text") {
  const auto [label, cell, quoted] = GENERATE(table<const char*, std::string, std::string>({
      {"=1+1", "'=1+1", "=1+1"},
      {" @SUM(A1)", "' @SUM(A1)", " @SUM(A1)"},
      {"-2", "'-2", "-2"},
      {"\t+1", "\"'\t+1\"", "\\t+1"},
      {"a;=b", "\"a;=b\"", "a;=b"},
      {"Tür, \"Süd\"", "\"Tür, \"\"Süd\"\"\"", "Tür, \\\"Süd\\\""},
  }));
  const OutputFile csv;
  const OutputFile json;
  write_example(csv, "format=csv", label);
  write_example(json, "", label);
  CHECK_THAT(csv.lines().at(1), ContainsSubstring("1," + cell + ",0,0,4,3,"));
  CHECK_THAT(json.lines().at(0), ContainsSubstring("\"camera\":\"" + quoted + "\","));
}

TEST_CASE("a restart appends, after half a line too, and does not repeat the header") {
  const OutputFile output;
  write_example(output, "format=csv");
  std::ofstream(output.path(), std::ios::app) << "1,ga";
  write_example(output, "format=csv");

  const std::vector<std::string> lines = output.lines();
  REQUIRE(lines.size() == 4);
  CHECK(lines[2] == "1,ga");
  CHECK(lines[3] == lines[1]);
}

TEST_CASE("CSV is not appended to a file with other columns") {
  const OutputFile output;
  std::ofstream(output.path()) << "name,price\n";
  const Bin bin("residualsink format=csv location=" + output.path());
  CHECK(gst_element_set_state(bin.get(), GST_STATE_PAUSED) == GST_STATE_CHANGE_FAILURE);
  CHECK_THAT(bin.report().text, ContainsSubstring("not the CSV header"));
  CHECK(output.lines() == std::vector<std::string>{"name,price"});
}

TEST_CASE("a full disk is an error") {
  Harness harness(kWorkedExample + " ! residualsink async=false location=/dev/full");
  CHECK(push_example(harness) == GST_FLOW_ERROR);
  const Report error = harness.report();
  CHECK(error.code == GST_RESOURCE_ERROR_NO_SPACE_LEFT);
  CHECK_THAT(error.text, ContainsSubstring("/dev/full"));
}

TEST_CASE("the sink's properties may still be set in READY") {
  const OutputFile output;
  const Bin bin("residualsink async=false");
  REQUIRE(gst_element_set_state(bin.get(), GST_STATE_READY) == GST_STATE_CHANGE_SUCCESS);
  bin.set("location", output.path());
  bin.set("format", "csv");
  REQUIRE(gst_element_set_state(bin.get(), GST_STATE_PAUSED) == GST_STATE_CHANGE_SUCCESS);
  CHECK(output.lines().size() == 1);
}

TEST_CASE("a file that cannot be opened is named") {
  const OutputFile output;
  const Bin bin("residualsink location=" + output.path() + "/below");
  CHECK(gst_element_set_state(bin.get(), GST_STATE_PAUSED) == GST_STATE_CHANGE_FAILURE);
  CHECK_THAT(bin.report().text, ContainsSubstring("cannot open " + output.path()));
}

TEST_CASE("the sink takes any caps without reading the buffer, and says if it saw no meta") {
  const OutputFile output;
  Harness harness("residualsink async=false location=" + output.path());
  harness.set_caps("video/x-h264");
  CHECK(harness.push(Ref<GstBuffer>(gst_buffer_new())) == GST_FLOW_OK);
  gst_harness_push_event(harness.raw(), gst_event_new_eos());
  CHECK_THAT(harness.report(GST_MESSAGE_WARNING).text, ContainsSubstring("GstResidualMeta"));
  CHECK(output.lines().empty());
}

// CMake compiles the locale, and names its directory in LOCPATH.
TEST_CASE("properties and records ignore a decimal comma", "[.][locale]") {
  const auto write_all = [] {
    const OutputFile output;
    for (const std::string format : {"csv", "jsonl"}) {
      Harness harness(
          "residual backend=cpu camera=c filters=\"camera, big: [[1000,-2000]]\" ! "
          "residualsink async=false format=" +
          format + " location=" + output.path());
      REQUIRE(push_example(harness, 1234567) == GST_FLOW_OK);
    }
    return output.lines();
  };
  const std::vector<std::string> plain = write_all();
  const std::locale before = std::locale::global(std::locale("de_DE.UTF-8"));
  const std::string point = std::localeconv()->decimal_point;
  const std::vector<std::string> german = write_all();
  std::locale::global(before);

  REQUIRE(point == ",");
  CHECK(german == plain);
  CHECK_THAT(german.back(), ContainsSubstring(R"("brightness":7.16666)"));
}
