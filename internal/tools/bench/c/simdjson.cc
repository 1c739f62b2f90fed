/* simdjson FILE
 *
 * Runs simdjson's first stage on a file in memory. Prints the seconds of the best pass, how many
 * tokens there are, the sum of their offsets, and the instructions that it chose. */
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <simdjson.h>

int main(int argc, char **argv) {
  using namespace simdjson;
  using clock = std::chrono::steady_clock;
  padded_string text;
  if (argc != 2 || padded_string::load(argv[1]).get(text)) return 2;
  std::unique_ptr<internal::dom_parser_implementation> parser;
  if (get_active_implementation()->create_dom_parser_implementation(text.size(), DEFAULT_MAX_DEPTH, parser)) return 1;
  double best = 1e9;
  for (int pass = 0; pass < 4; pass++) {
    auto start = clock::now();
    error_code error = parser->stage1((const uint8_t *)text.data(), text.size(), stage1_mode::regular);
    if (error) return fprintf(stderr, "%s\n", error_message(error)), 1;
    best = std::min(best, std::chrono::duration<double>(clock::now() - start).count());
  }
  unsigned long long sum = 0;
  for (uint32_t i = 0; i < parser->n_structural_indexes; i++) sum += parser->structural_indexes[i];
  printf("%.6e %u %llu %s\n", best, parser->n_structural_indexes, sum, get_active_implementation()->name().c_str());
}
