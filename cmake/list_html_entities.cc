// Writes libxml2's HTML entity names as rows of a C++ table, sorted by name. It runs during the
// build, which saves hamsafe from loading libxml2 at each start.
#include <libxml/HTMLparser.h>

#include <fstream>
#include <map>
#include <string>

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  std::map<std::string, unsigned> entities;
  for (unsigned character = 0; character < 0x3000; ++character) {
    if (const htmlEntityDesc* entity = htmlEntityValueLookup(character)) {
      entities[entity->name] = character;
    }
  }
  std::ofstream out(argv[1]);
  for (const auto& [name, character] : entities)
    out << "{\"" << name << "\", " << character << "},\n";
  return out.flush() ? 0 : 1;
}
