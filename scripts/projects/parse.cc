// Parses a file many times with simdjson.
#include <iostream>

#include "simdjson.h"

int main(int, char **argv) {
  simdjson::padded_string text = simdjson::padded_string::load(argv[1]);
  simdjson::dom::parser parser;
  uint64_t followers = 0;
  for (int round = 0; round < 2000; round++) {
    for (simdjson::dom::element status : parser.parse(text)["statuses"]) {
      followers += uint64_t(status["user"]["followers_count"]);
    }
  }
  std::cout << followers << "\n";
}
