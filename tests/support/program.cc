#include "tests/support/program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stdexcept>

#include "tests/support/files.h"

namespace hamsafe::testing {

std::string HamsafePath() { return HAMSAFE_PROGRAM; }

Outcome RunProgram(std::vector<std::string> command, std::string_view input) {
  const TempDir dir;
  WriteFile(dir / "in", input);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, 0, (dir / "in").c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, 1, (dir / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&files, 2, (dir / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  pid_t pid = 0;
  const int failed = posix_spawnp(&pid, argv[0], &files, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  int status = 0;
  if (failed != 0 || waitpid(pid, &status, 0) != pid) {
    throw std::runtime_error("cannot run " + command[0]);
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), ReadFile(dir / "out"),
          ReadFile(dir / "err")};
}

Outcome RunHamsafe(std::vector<std::string> arguments, std::string_view input) {
  arguments.insert(arguments.begin(), HamsafePath());
  return RunProgram(std::move(arguments), input);
}

}  // namespace hamsafe::testing
