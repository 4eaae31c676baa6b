# shellcheck shell=bash
# Fetches Debian's source packages.

# enter_source PACKAGE FOLDER: unpacks it beneath FOLDER, and enters it. apt gets lists of its own
# there, so the system's stay as they are.
enter_source() {
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$2/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$2/lists" -o "Dir::Cache=$2/cache" -o APT::Sandbox::User="$(id -un)")
    if [[ ! -f $2/sources.list ]]; then
        mkdir -p "$2"/{lists/partial,cache}
        # shellcheck disable=SC2016 # the fields are apt's
        apt-get indextargets --format 'deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(REPO_URI) $(RELEASE) main' \
            'Label: Debian' 'Created-By: Packages' 'Component: main' | sort -u >"$2/sources.list"
        "${apt[@]}" update
    fi
    mkdir "$2/$1" && cd "$2/$1" && "${apt[@]}" source "$1" && cd ./*/ || return
}
