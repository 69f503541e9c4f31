# shellcheck shell=bash
# Building, for the scripts that source this file. They run in the project's top folder.
# shellcheck source=scripts/lib/packages.sh
source scripts/lib/packages.sh

# configure FOLDER [CMAKE_OPTION...]
configure() {
  local folder=$1 generator=(-G Ninja)
  shift
  [[ ! -f $folder/CMakeCache.txt ]] || generator=()
  cmake -S . -B "$folder" "${generator[@]}" "$@" >/dev/null
}

# build FOLDER [TARGET...]
build() {
  local folder=$1
  shift
  cmake --build "$folder" --parallel "$(nproc)" --target "${@:-all}" >&2
}
