// cli/output.h: results go to standard output, notes to standard error. Neither escapes its text:
// pass whatever comes from mail or file names through model::Printable first.
#pragma once
#include <fmt/core.h>

#include <string_view>
#include <utility>

namespace hamsafe::cli {

// Both throw an Error if standard output cannot take the text. main flushes after every verb.
void WriteOutput(std::string_view text);
void FlushOutput();
// Writes "hamsafe: TEXT" as a line.
void WriteNote(std::string_view text);

// Prints one line of the result.
template <typename... Values>
void PrintLine(fmt::format_string<Values...> format, Values&&... values) {
  WriteOutput(fmt::format(format, std::forward<Values>(values)...) + '\n');
}

template <typename... Values>
void Note(fmt::format_string<Values...> format, Values&&... values) {
  WriteNote(fmt::format(format, std::forward<Values>(values)...));
}

}  // namespace hamsafe::cli
