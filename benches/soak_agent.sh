# Stands in for Claude Code in the soak. It draws its dialog, writes its transcript and runs its
# hooks, and takes whichever comes first: the hook's decision or a key.
# Its arguments are panetap's binary, and the numbers of its first and last job.
panetap=$1 id=agent-$2
export HOME=$PWD
mkdir -p .claude/sessions .claude/projects/app "$id"
transcript=$HOME/.claude/projects/app/$id.jsonl
printf '{"sessionId": "%s"}' "$id" > ".claude/sessions/$$.json"
cd "$id"
stty -icanon -echo
printf -v rule '─%.0s' {1..100}

record() {
    TZ=UTC printf '{"type": "%s", "uuid": "%s", "timestamp": "%(%FT%TZ)T", "message": {"content": %s}}\n' \
        "$1" "$1-$job" -1 "$2" >> "$transcript"
}
hook() {
    exec "$panetap" hook claude <<< "{\"hook_event_name\": \"$1\", \"session_id\": \"$id\", \"transcript_path\": \"$transcript\" $2}"
}
draw_box() {
    printf '\e[H\e[J❯ Run the jobs\n\n%s\n❯\302\240\n%s\n  ⏸ manual mode on · %s\e[4;3H' "$rule" "$rule" "$1"
}

draw_box 'esc to interrupt'
record user '"Run the jobs"'
(hook UserPromptSubmit) > /dev/null
for job in $(seq "$2" "$3"); do
    input="{\"command\": \"echo Run job $job?\"}"
    record assistant "[{\"type\": \"tool_use\", \"id\": \"c$job\", \"name\": \"Bash\", \"input\": $input}]"
    : > decision
    hook PermissionRequest ", \"tool_name\": \"Bash\", \"tool_input\": $input" > decision &
    printf '\e[H\e[J%s\n Bash command\n\n   echo Run job %s?\n\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n Esc to cancel · Tab to amend' "$rule" "$job"
    key=
    until [ -s decision ] || read -r -n 1 -t 0.1 key; do :; done
    kill $! 2> /dev/null
    case $key in
        '') route=hook; grep -q '"allow"' decision && answer=y || answer=n ;;
        1) route=key answer=y ;;
        2) route=key answer=n ;;
        *) route=key answer=$key ;;
    esac
    draw_box 'esc to interrupt'
    record user "[{\"type\": \"tool_result\", \"tool_use_id\": \"c$job\", \"content\": \"ok\"}]"
    echo "$route" >> ../routes
    echo "$job $answer" >> ../answers
    sleep 0.5
done
draw_box '? for shortcuts'
(hook Stop ', "last_assistant_message": "Done."')
while read -r -n 1 key; do echo "$3 $key" >> ../answers; done
