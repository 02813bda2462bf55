#!/bin/sh
# Runs `ctxgate hook agent`. If that cannot run, it tells the person once a session. It always exits 0: the
# 2 of a ctxgate that is too old would keep the agent from stopping.

ctxgate hook agent 2>/dev/null
status=$?
install="Run \`cargo install --locked --path .\` in a clone of the repository that this plugin came from"
case $status in
0) exit 0 ;;
127) why="ctxgate is not on PATH. $install" ;;
2) why="this ctxgate is too old for the plugin. $install" ;;
*) why="it ended with status $status. \`ctxgate check --uncommitted\` may say why" ;;
esac

session=$(sed -n 's/.*"session_id": *"\([A-Za-z0-9_-]*\)".*/\1/p')
if [ -n "$session" ] && [ -n "${CLAUDE_PLUGIN_DATA:-}" ]; then
    told=$CLAUDE_PLUGIN_DATA/told
    grep -qsxF -e "$session" "$told" && exit 0
    recent=$(tail -n 50 "$told" 2>/dev/null)
    { mkdir -p "$CLAUDE_PLUGIN_DATA" && printf '%s\n' "$recent" "$session" >"$told"; } 2>/dev/null
fi
printf '{"systemMessage": "ctxgate could not check the instructions: %s"}\n' "$why"
