# shellcheck shell=bash
# Which two commits an event compares, and fetching enough history to compare them. Part of gate.sh.

# A checkout that keeps no credentials can still be deepened. The token goes into no file and no
# command line, and only to the server that issued it.
lend_token_to_git() {
    local count=${GIT_CONFIG_COUNT:-0}
    export "GIT_CONFIG_KEY_$count=credential.$GITHUB_SERVER_URL.helper" "GIT_CONFIG_VALUE_$count="
    count=$((count + 1))
    export "GIT_CONFIG_KEY_$count=credential.$GITHUB_SERVER_URL.helper"
    export "GIT_CONFIG_VALUE_$count=!f() { echo username=x-access-token; echo \"password=\$GH_TOKEN\"; }; f"
    export GIT_CONFIG_COUNT=$((count + 1)) GIT_TERMINAL_PROMPT=0
}

# Sets `base` and `head` to commit ids. `base` stays empty for a repository's first push.
find_change() {
    local parents=()
    head=$(git rev-parse --verify HEAD) || fail "There is no checkout. Run actions/checkout first."
    if [[ -n $PULL_HEAD ]]; then
        # From the object itself, since a shallow checkout hides its parents from other commands.
        read -ra parents <<<"$(git cat-file commit "$head" | sed -n '/^$/,$d; s/^parent //p' | tr '\n' ' ')"
        # pull_request_target checks out the base, which would pass when compared with itself.
        if [[ ${parents[1]:-} != "$PULL_HEAD" ]]; then
            parents=()
            head=$(commit_id "$PULL_HEAD") || fail "Cannot fetch the head of the pull request."
        fi
    fi

    if [[ -n $INPUT_BASE ]]; then
        if is_tag_and_branch "$INPUT_BASE"; then
            fail "The input 'base' names both a tag and a branch. Start it with refs/tags/ or origin/."
        fi
        base=$(commit_id "$INPUT_BASE") || fail "The input 'base' is not a branch or commit of origin."
    elif [[ -n $PULL_HEAD ]]; then
        # A trial merge may be made on a newer base than the event names.
        base=$(commit_id "${parents[0]:-$PULL_BASE}") || fail "Cannot fetch the base of the pull request."
    elif [[ $GITHUB_EVENT_NAME == merge_group ]]; then
        base=$(commit_id "$QUEUE_BASE") || fail "Cannot fetch the base of the merge group."
    elif [[ $GITHUB_EVENT_NAME == push ]]; then
        find_push_base
    else
        fail "This event has no base to compare with. Set the input 'base'."
    fi
}

find_push_base() {
    # All zeros stand for a new branch. After a forced push, the old tip may be gone.
    if [[ $PUSH_BEFORE == *[1-9a-f]* ]] && base=$(commit_id "$PUSH_BEFORE"); then
        return
    elif [[ $GITHUB_REF != "refs/heads/$DEFAULT_BRANCH" ]]; then
        base=$(commit_id "origin/$DEFAULT_BRANCH") || fail "Cannot fetch the default branch."
    elif [[ $PUSH_BEFORE == *[1-9a-f]* ]]; then
        fail "Cannot fetch the commit that this push replaced. Set the input 'base'."
    fi
}

is_tag_and_branch() {
    (($(git ls-remote --refs origin "refs/tags/$1" "refs/heads/$1" | cut -f 1 | uniq | wc -l) > 1))
}

# Prints the id of the commit that $1 names, here or else on origin.
commit_id() {
    local depth='' here=$1 there=$1
    # Git takes a tag before a branch of the same name, so a branch of origin is spelled in full.
    if [[ $1 == origin/* ]]; then here=refs/remotes/$1 there=refs/heads/${1#origin/}; fi
    git rev-parse --quiet --verify --end-of-options "$here^{commit}" && return
    # What is fetched is a refspec, in which these would mean more than a name.
    [[ $1 != *[:*]* ]] || return
    if is_shallow; then depth=--depth=1; fi
    fetch ${depth:+"$depth"} -- origin "$there" && git rev-parse --verify 'FETCH_HEAD^{commit}'
}

# Fetches in growing steps, because most branches are short and all of a monorepo's history is not.
deepen() {
    local depth
    for depth in --depth=32 --depth=256 --depth=2048 --unshallow; do
        if has_whole_change; then return; fi
        fetch "$depth" -- origin "$base" "$head" ||
            fail "Cannot fetch more history. Give actions/checkout 'fetch-depth: 0'."
    done
}

# A merge base is not enough: blame needs each of the branch's commits, and its parents.
has_whole_change() {
    is_shallow || return 0
    git merge-base "$base" "$head" >/dev/null &&
        ! grep -qFxf "$(git rev-parse --git-path shallow)" <<<"$(git rev-list "$base..$head")"
}

is_shallow() {
    [[ $(git rev-parse --is-shallow-repository) == true ]]
}

fetch() {
    git fetch --quiet --no-tags --no-recurse-submodules "$@"
}
