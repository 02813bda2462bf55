#!/usr/bin/env bash
# Checks the change that a workflow runs for, and reports on it: annotations, job summary, comment.
# It exits as ctxgate does, whether or not the comment could be written.
#
# action.yml says what each variable holds. This stays within bash 3.2, which macOS has.
set -euo pipefail

scripts=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=action/history.sh
source "$scripts/history.sh"
# shellcheck source=action/github.sh
source "$scripts/github.sh"

results=$(mktemp -d "$RUNNER_TEMP/ctxgate-results.XXXXXX")
report=$results/report.md
sarif=$results/report.sarif
annotations=$results/annotations.txt

# Ends the check as one that could not be made. The message must hold no text from outside.
fail() {
    echo "::error title=ctxgate::$1"
    exit 2
}

check() {
    local ctxgate=${INPUT_BINARY:-$RUNNER_TEMP/ctxgate/bin/ctxgate} base='' head='' verdict=0
    case $INPUT_COMMENT in
    on-findings | always | never) ;;
    *) fail "The input 'comment' must be on-findings, always or never." ;;
    esac
    [[ $INPUT_STRICT == true || $INPUT_STRICT == false ]] || fail "The input 'strict' must be true or false."
    ctxgate=$(type -P -- "$ctxgate") || fail "Found no ctxgate to run. Check the input 'binary'."
    [[ $ctxgate == /* || $ctxgate == ?:* ]] || ctxgate=$PWD/$ctxgate
    cd -- "$INPUT_PATH" 2>/dev/null || fail "The input 'path' is not a directory."

    lend_token_to_git
    find_change
    if [[ -z $base ]]; then
        run --rev "$head" || verdict=$?
    else
        deepen
        compare || verdict=$?
    fi
    cat "$annotations"
    # Code scanning closes every alert that a branch's upload lacks, so that must hold the old findings too.
    if [[ -n $base && -z $PULL_NUMBER ]] && ((verdict < 2)); then
        "$ctxgate" check --rev "$head" --format sarif >"$sarif" || (($? == 1)) || return 2
    fi
    return "$verdict"
}

compare() {
    local verdict=0 sides=(--base "$base" --head "$head")
    if [[ -n $PULL_NUMBER ]] && label_holds; then sides+=(--policy-from head); fi
    run "${sides[@]}" || verdict=$?
    # Labels are asked for only where they could change the verdict.
    if [[ -z $PULL_NUMBER ]] && ((verdict != 0)) && lands_labelled_pull_request "$base" "$head"; then
        run "${sides[@]}" --policy-from head
    else
        return "$verdict"
    fi
}

run() {
    if [[ $INPUT_STRICT == true ]]; then set -- "$@" --strict; fi
    "$ctxgate" check "$@" --format github --output "markdown=$report" --output "sarif=$sarif" >"$annotations"
}

# A subshell, so that a report follows however the check ends. Within `||`, it would lose `set -e`.
set +e
(
    set -e
    check
)
status=$?
set -e

# Anything but a verdict with its report is a failure to check, and must replace an earlier pass.
if ((status > 1)) || [[ ! -s $report ]]; then
    status=2
    sarif=''
    echo "::error title=ctxgate::The change could not be checked. The log of this step says why."
    printf '%s\n### ctxgate could not check this change\n\nThe log of the job says why.\n' "$MARKER" >"$report"
fi

cat "$report" >>"$GITHUB_STEP_SUMMARY"
printf 'exit-code=%s\nreport=%s\nsarif=%s\n' "$status" "$report" "$sarif" >>"$GITHUB_OUTPUT"

if [[ -n $PULL_NUMBER && $INPUT_COMMENT != never ]]; then
    worth_a_new_comment=false
    if [[ $INPUT_COMMENT == always || $status != 0 ]] || grep -Eq '^::(error|warning)' "$annotations"; then
        worth_a_new_comment=true
    fi
    keep_comment "$report" "$worth_a_new_comment" ||
        echo "::notice title=ctxgate::The comment was not written, so see the job summary." \
            "Commenting needs gh and 'pull-requests: write', which a fork's token never has."
fi
exit "$status"
