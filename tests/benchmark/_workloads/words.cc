// Uses the heavier parts of the C++ library: counts words on a second thread.
#include <iostream>
#include <map>
#include <regex>
#include <thread>

int main() {
  const std::string text = "one two one";
  const std::regex word("[a-z]+");
  std::map<std::string, int> counts;
  std::thread([&] {
    for (std::sregex_iterator match(text.begin(), text.end(), word), end; match != end; ++match)
      counts[match->str()]++;
  }).join();
  std::cout << counts["one"] << '\n';
}
