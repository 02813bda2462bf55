# shellcheck shell=bash
# What the action asks of GitHub's API: a pull request's labels, and its comment. Part of gate.sh.

# The first line of every Markdown report.
MARKER='<!-- ctxgate -->'

# gh takes the token from another variable for any host but github.com.
api() {
    GH_ENTERPRISE_TOKEN=$GH_TOKEN gh api "$GITHUB_API_URL/$1" "${@:2}"
}

# Whether the label of the pull request was given for its present commits. A push takes it off. A fork's
# token cannot do that, so there the label counts only in the run that adding it starts.
label_holds() {
    [[ -n $INPUT_ACCEPT_LABEL && $PULL_ACCEPTED == true ]] || return 1
    if [[ $PULL_ACTION == synchronize ]]; then
        remove_label || true
    elif [[ $PULL_FROM_FORK != true || $PULL_ACTION == labeled && $PULL_NEW_LABEL == true ]]; then
        return 0
    fi
    echo "::notice title=ctxgate::The label that accepts the policy may be older than these commits," \
        "so it does not count. To accept them, add it again."
    return 1
}

remove_label() {
    local escaped
    escaped=$(printf %s "$INPUT_ACCEPT_LABEL" | od -An -v -tx1 | tr -d ' \n' | sed 's/../%&/g')
    api "repos/$GITHUB_REPOSITORY/issues/$PULL_NUMBER/labels/$escaped" --method DELETE --silent
}

# Whether a labelled pull request is being landed, by the merge queue or by a push from $1 to $2, which
# would otherwise fail for what was just accepted. Not knowing is no answer, and ends the check.
lands_labelled_pull_request() {
    local repo=repos/$GITHUB_REPOSITORY queued='/pr-([0-9]+)-[0-9a-f]+$' commit
    if [[ -z $INPUT_ACCEPT_LABEL ]]; then
        return 1
    elif [[ $GITHUB_EVENT_NAME == merge_group && $GITHUB_REF =~ $queued ]]; then
        has_label "$repo/pulls/${BASH_REMATCH[1]}" '.labels[].name' && return
    elif [[ $GITHUB_EVENT_NAME == push ]]; then
        # A queue lands at most 100 pull requests in one push.
        for commit in $(git rev-list --first-parent --max-count=100 "$1..$2"); do
            has_label "$repo/commits/$commit/pulls" '.[].labels[].name' && return
        done
    fi
    return 1
}

has_label() {
    local labels
    labels=$(api "$1" --jq "$2") ||
        fail "Cannot read whether a label accepts this change's policy. That needs gh and 'pull-requests: read'."
    grep -qFxi -e "$INPUT_ACCEPT_LABEL" <<<"$labels"
}

# Writes the file $1 into the action's comment. If there is none yet, makes one only if $2 is true.
keep_comment() {
    local issues=repos/$GITHUB_REPOSITORY/issues author marked id login
    # Only a person's token can ask who it is.
    author=$(api user --jq .login 2>/dev/null) || author=$INPUT_COMMENT_AUTHOR
    marked=$(api "$issues/$PULL_NUMBER/comments?per_page=100" --paginate \
        --jq ".[] | select(.body // \"\" | startswith(\"$MARKER\")) | \"\\(.id) \\(.user.login)\"") || return

    # Anyone can write the marker, and could edit the verdict afterwards if the comment were theirs.
    while read -r id login; do
        if [[ -n $id && $login == "$author" ]]; then
            api "$issues/comments/$id" --method PATCH --field body=@- --silent <"$1"
            return
        fi
    done <<<"$marked"
    if [[ $2 == true ]]; then
        api "$issues/$PULL_NUMBER/comments" --method POST --field body=@- --silent <"$1"
    fi
}
