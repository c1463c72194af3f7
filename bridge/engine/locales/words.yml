_version: 2

button.approve: { en: "Approve", ko: "승인" }
button.yes: { en: "Yes", ko: "예" }
button.no: { en: "No", ko: "아니요" }
button.deny: { en: "Deny", ko: "거부" }
button.submit: { en: "Submit", ko: "제출" }
button.write: { en: "Type an answer…", ko: "답 입력…" }
button.keep: { en: "Just Enter", ko: "Enter만 누르기" }
button.password: { en: "Enter the password…", ko: "비밀번호 입력…" }
button.reason: { en: "Refuse with a reason…", ko: "이유를 적고 거부…" }
button.page: { en: "Next page (%{page}/%{pages})", ko: "다음 쪽 (%{page}/%{pages})" }
button.more: { en: "More options", ko: "선택지 더 보기" }
button.cancel: { en: "Cancel (Esc)", ko: "취소 (Esc)" }
button.confirm: { en: "Confirm: %{answer}", ko: "확인: %{answer}" }
button.back: { en: "Back", ko: "뒤로" }
button.send_now:
  en: "Send now"
  ko: "지금 보내기"
button.continue: { en: "Continue", ko: "이어 하기" }
button.earlier: { en: "Earlier", ko: "이전 내용" }
button.create: { en: "Make %{folder}", ko: "%{folder} 만들기" }

answer.password: { en: "a password", ko: "비밀번호" }
answer.nothing: { en: "nothing ticked", ko: "선택 없음" }
ask_text: { en: "Reply to this message with your text.", ko: "이 메시지에 답장으로 내용을 적어 주세요." }

service.discord: { en: "Discord", ko: "Discord" }
service.mcp: { en: "MCP", ko: "MCP" }
service.telegram: { en: "Telegram", ko: "Telegram" }
service.page: { en: "the local page", ko: "로컬 페이지" }
service.command: { en: "the command line", ko: "명령줄" }

fallback.question:
  en: "This pane is waiting, but its screen could not be read."
  ko: "이 패널이 입력을 기다리고 있지만 화면을 해석하지 못했습니다."
fallback.keys:
  en: "Approve presses %{approve}. Deny presses %{deny}. Check on the screen what that will do."
  ko: "승인은 %{approve} 키를, 거부는 %{deny} 키를 누릅니다. 그 키가 무엇을 하는지 화면에서 확인하세요."

note.attached:
  en: "⚠ Too long for one message, so a part is cut out: the attached file has all of it."
  ko: "⚠ 메시지 하나에 담기에 길어 일부를 잘랐습니다. 전체 내용은 첨부 파일에 있습니다."
note.unattached:
  en: "⚠ Too long for one message, and the bot may not attach files here. Read all of it on the local page."
  ko: "⚠ 메시지 하나에 담기에는 길고, 봇이 여기에 파일을 첨부할 수 없습니다. 전체 내용은 로컬 페이지에서 확인하세요."
note.deaf:
  en: "⚠ Taps are not reaching panetap just now. It keeps trying, and removes this line when they do."
  ko: "⚠ 지금은 버튼을 눌러도 panetap에 전달되지 않습니다. 계속 다시 시도하며, 연결되면 이 줄이 사라집니다."
note.stopped:
  en: "⚠ panetap has stopped listening here, so these buttons do nothing until it is started again."
  ko: "⚠ panetap이 여기서 수신을 멈췄습니다. 다시 시작할 때까지 이 버튼은 동작하지 않습니다."
answered_at_home:
  en: "Others may read this chat, so the answer is in the chat that gets the cards."
  ko: "이 대화는 다른 사람이 볼 수 있어, 답은 카드를 받는 대화로 보냈습니다."
note.from_transcript:
  en: "The terminal shows only a part of this. The rest is from the agent's transcript."
  ko: "터미널에는 일부만 보입니다. 나머지는 에이전트의 대화 기록에서 가져왔습니다."
note.hidden:
  en: "⚠ Part of this is hidden: the terminal no longer shows all of it."
  ko: "⚠ 일부가 가려져 있습니다. 터미널에 전체 내용이 보이지 않습니다."
note.widens_rights:
  en: "⚠ This widens the agent's own rights."
  ko: "⚠ 에이전트 자신의 권한을 넓히는 요청입니다."
note.typed: { en: "Already typed: %{text}", ko: "이미 입력된 내용: %{text}" }
note.guess:
  en: "The suggested answers are guesses. A button types its word, or its key in the menu, and Enter."
  ko: "제안한 답은 추측입니다. 각 버튼은 적힌 글자나 메뉴의 해당 키를 입력한 뒤 Enter를 누릅니다."
note.hint: { en: "Shown with the field: %{text}", ko: "입력란의 안내: %{text}" }
note.ticked: { en: "Ticked on all pages: %{numbers}", ko: "전체에서 선택한 번호: %{numbers}" }
note.secret:
  en: "A password can be given only on the local page, or at the terminal."
  ko: "비밀번호는 로컬 페이지나 터미널에서만 입력할 수 있습니다."
note.confirm_lasting:
  en: "“%{answer}” grants more than this one request. Tap again to confirm."
  ko: "“%{answer}” 선택은 이번 요청 이후에도 적용됩니다. 한 번 더 눌러 확인하세요."
note.confirm_hidden:
  en: "“%{answer}” also covers the part that you cannot see. Tap again to confirm."
  ko: "“%{answer}” 선택은 보이지 않는 부분에도 적용됩니다. 한 번 더 눌러 확인하세요."
note.sending: { en: "Sending: %{answer}", ko: "보내는 중: %{answer}" }
note.changing: { en: "Looking at the screen again…", ko: "화면을 다시 확인하는 중…" }
note.unreachable:
  en: "⚠ tmux is unreachable. The buttons come back when it responds."
  ko: "⚠ tmux에 연결할 수 없습니다. 응답이 돌아오면 버튼이 다시 나타납니다."

outcome.answered: { en: "✅ Answered: %{answer} — by %{who}", ko: "✅ 답변 완료: %{answer} — %{who}" }
outcome.key_taken: { en: "✅ Pressed %{answer} — by %{who}", ko: "✅ %{answer} 키를 눌렀습니다 — %{who}" }
outcome.explored: { en: "These are all the options.", ko: "선택지를 모두 불러왔습니다." }
outcome.moved_on:
  en: "Closed: the terminal has moved on. No answer was sent from here."
  ko: "닫힘: 터미널이 다음으로 넘어갔습니다. 여기서는 답을 보내지 않았습니다."
outcome.gone:
  en: "Closed: the pane is gone, or no longer watched. No answer was sent from here."
  ko: "닫힘: 패널이 사라졌거나 더 이상 지켜보지 않습니다. 여기서는 답을 보내지 않았습니다."
outcome.unconfirmed:
  en: "⚠ Unconfirmed: the screen does not show that the key was taken, and it will not be sent again. If the prompt is still open, a new card follows."
  ko: "⚠ 확인되지 않음: 키가 입력되었는지 화면에서 확인하지 못했고, 다시 보내지 않습니다. 질문이 아직 열려 있으면 새 카드가 옵니다."
outcome.typed:
  en: "⚠ Typed, without Enter: %{answer} — by %{who}. The program may have taken it already, and an Enter could then answer its next question. If it still seems to wait, a new card follows, from which you can press Enter."
  ko: "⚠ Enter 없이 입력만 했습니다: %{answer} — %{who}. 프로그램이 이미 답을 받았다면 Enter가 다음 질문에 답할 수 있습니다. 아직 기다리는 것으로 보이면 새 카드가 오며, 거기서 Enter를 누를 수 있습니다."
outcome.not_stored:
  en: "⚠ Not sent: the answer could not be stored. Is the disk full?"
  ko: "⚠ 보내지 않음: 답을 저장하지 못했습니다. 디스크가 가득 찼나요?"
outcome.interrupted:
  en: "⚠ Not sent: tmux or this machine stalled."
  ko: "⚠ 보내지 않음: tmux나 컴퓨터가 멈춰 있었습니다."
outcome.unread:
  en: "Not sent: no program was reading input, so the answer was taken back. The question may have been answered already."
  ko: "보내지 않음: 입력을 읽는 프로그램이 없어 답을 회수했습니다. 이미 답한 질문일 수 있습니다."
outcome.changed:
  en: "⚠ Not sent: the screen had changed."
  ko: "⚠ 보내지 않음: 화면이 바뀌었습니다."
outcome.typing:
  en: "⚠ Not sent: someone has typed in that pane."
  ko: "⚠ 보내지 않음: 누군가 그 패널에 입력했습니다."
outcome.unseen_tick:
  en: "⚠ Not sent: a row that you had not seen is ticked. Check the list and submit again."
  ko: "⚠ 보내지 않음: 보이지 않던 항목이 선택되어 있습니다. 목록을 확인하고 다시 제출하세요."
outcome.out_of_reach:
  en: "⚠ Not sent: the pane does not take that answer from the keyboard."
  ko: "⚠ 보내지 않음: 그 패널에 키보드로 이 답을 입력할 수 없습니다."

refusal.not_open:
  en: "This card is no longer open, or has changed. Nothing was sent."
  ko: "이 카드는 이미 닫혔거나 바뀌었습니다. 아무것도 보내지 않았습니다."
refusal.claimed:
  en: "Another answer is already on its way. Nothing more was sent."
  ko: "다른 답을 이미 보내는 중입니다. 더 보내지 않았습니다."
refusal.changed:
  en: "The card has changed. Look again; nothing was sent."
  ko: "카드가 바뀌었습니다. 다시 확인하세요. 아무것도 보내지 않았습니다."
refusal.unreachable:
  en: "tmux is unreachable. Nothing was sent."
  ko: "tmux에 연결할 수 없습니다. 아무것도 보내지 않았습니다."
refusal.secret:
  en: "A password can be given only on the local page. Nothing was sent. If you wrote one here, delete it."
  ko: "비밀번호는 로컬 페이지에서만 입력할 수 있습니다. 아무것도 보내지 않았습니다. 여기에 적었다면 지우세요."
refusal.late_reply:
  en: "That reply arrived too late to be safe. Nothing was sent. Reply again if you still mean it."
  ko: "답장이 너무 늦게 도착해 보내지 않았습니다. 그대로 답하려면 다시 답장하세요."
refusal.confirm:
  en: "That needs a second tap: press Confirm on the card. Nothing has been sent yet."
  ko: "한 번 더 확인해야 합니다. 카드에서 확인을 누르세요. 아직 보내지 않았습니다."
refusal.confirm_extra:
  en: "The program may have wanted only the last key, and this one would then answer its next question. If it still waits, add --confirm. Nothing was sent."
  ko: "프로그램이 마지막 키만으로 답을 받았을 수 있고, 그러면 이 키는 다음 질문에 답하게 됩니다. 아직 기다리고 있다면 --confirm을 붙이세요. 아무것도 보내지 않았습니다."
refusal.confirm_flag:
  en: "That grants more than one request, cannot be undone, or covers a hidden part: add --confirm. Nothing was sent."
  ko: "이번 요청 이후나 가려진 부분에도 적용되거나, 되돌릴 수 없습니다. --confirm을 붙이세요. 아무것도 보내지 않았습니다."
refusal.unclear:
  en: "Which option do you mean? Reply with a number from 1 to %{count} or a label, or use the buttons. Nothing was sent."
  ko: "어느 선택지인가요? 1부터 %{count}까지의 번호나 선택지 이름으로 답장하거나 버튼을 누르세요. 아무것도 보내지 않았습니다."
refusal.unclear_multi:
  en: "Which options do you mean? Reply with numbers from 1 to %{count}, as in 1 3, or use the buttons. Nothing was sent."
  ko: "어느 선택지인가요? 1 3처럼 1부터 %{count}까지의 번호로 답장하거나 버튼을 누르세요. 아무것도 보내지 않았습니다."
refusal.free_text:
  en: "This matches none of the options. Send it as a typed answer? Nothing was sent yet."
  ko: "선택지를 가리키는 답이 아닙니다. 직접 쓴 답으로 넣을까요? 아직 보내지 않았습니다."
refusal.reason_not_sent:
  en: "⚠ Your refusal was delivered, but your reason could not be sent."
  ko: "⚠ 거부는 전달되었지만 이유는 보내지 못했습니다."
refusal.keys_only:
  en: "Which key do you mean? This screen takes only the keys on its card. Nothing was sent."
  ko: "어느 키인가요? 이 화면에는 카드에 있는 키만 보낼 수 있습니다. 아무것도 보내지 않았습니다."
refusal.no_such_option:
  en: "The prompt has no such option. Nothing was sent."
  ko: "그런 선택지가 없습니다. 아무것도 보내지 않았습니다."
refusal.needs_one:
  en: "This needs exactly one option. Nothing was sent."
  ko: "선택지를 하나만 골라야 합니다. 아무것도 보내지 않았습니다."
refusal.needs_text:
  en: "That needs text. Nothing was sent."
  ko: "내용을 함께 적어야 합니다. 아무것도 보내지 않았습니다."
refusal.takes_no_text:
  en: "That option has no field for text. Nothing was sent."
  ko: "그 선택지에는 내용을 적을 칸이 없습니다. 아무것도 보내지 않았습니다."
refusal.too_long:
  en: "An answer can be at most %{limit} characters long. Nothing was sent."
  ko: "답은 %{limit}자까지 보낼 수 있습니다. 아무것도 보내지 않았습니다."
refusal.not_a_reply:
  en: "To answer a prompt, reply to its card or use its buttons. Nothing was sent."
  ko: "질문에 답하려면 그 카드에 답장하거나 버튼을 누르세요. 아무것도 보내지 않았습니다."
refusal.stranger:
  en: "You are not allowed to answer here."
  ko: "여기서 답할 권한이 없습니다."
refusal.too_fast:
  en: "Too many taps and messages. Wait a moment; nothing was sent."
  ko: "요청이 너무 많습니다. 잠시 기다리세요. 아무것도 보내지 않았습니다."

pairing.done:
  en: "Paired. Prompts from your terminals will appear here."
  ko: "연결되었습니다. 터미널의 질문이 여기에 표시됩니다."
pairing.wrong:
  en: "Send the pairing code that panetap has printed in your terminal."
  ko: "panetap이 터미널에 출력한 연결 코드를 보내 주세요."
pairing.not_stored:
  en: "The pairing could not be stored. Is the disk full?"
  ko: "연결 정보를 저장하지 못했습니다. 디스크가 가득 찼나요?"

pending.empty: { en: "Nothing is waiting for you.", ko: "기다리는 질문이 없습니다." }
page.file_gone: { en: "The page no longer keeps this file.", ko: "이 파일은 더 이상 페이지에 보관되지 않습니다." }
page.too_late:
  en: "That took too long to arrive, so nothing was sent."
  ko: "도착하는 데 너무 오래 걸려서 아무것도 보내지 않았습니다."
page.cut_off:
  en: "That had arrived already, and its outcome is not known. Look at the conversation before you send it again."
  ko: "이미 도착한 내용이지만 결과를 알 수 없습니다. 다시 보내기 전에 대화를 확인하세요."
page.repeated: { en: "That had arrived already, and was not sent twice.", ko: "이미 도착한 내용이어서 다시 보내지 않았습니다." }
page.configured_rules: { en: "In the configuration file", ko: "설정 파일에 있는 규칙" }
button.revoke_rule: { en: "Revoke", ko: "철회" }
page.revoked: { en: "That device is revoked.", ko: "그 기기의 접근을 철회했습니다." }
page.subscribed: { en: "Notifications are on.", ko: "알림을 켰습니다." }
desktop.open: { en: "Open the page", ko: "페이지 열기" }
desktop.count: { en: "Waiting: %{count}", ko: "대기 중: %{count}개" }
service.desktop: { en: "the desktop", ko: "데스크톱" }
service.push: { en: "Web Push", ko: "웹 푸시" }
note.asked_again:
  en: "⚠ An answer has just been sent to this same question, and may have arrived. Look at the screen before you answer again."
  ko: "⚠ 방금 같은 질문에 답을 보냈고, 그 답이 전달됐을 수도 있습니다. 다시 답하기 전에 화면을 확인하세요."

pending.title: { en: "Waiting for you: %{count}", ko: "기다리는 질문: %{count}개" }
pending.reminder: { en: "⏰ Still waiting for you: %{count}", ko: "⏰ 아직 기다리는 질문: %{count}개" }
button.show: { en: "Show %{number}", ko: "%{number}번 보기" }
outcome.reposted: { en: "This card has moved further down.", ko: "이 카드는 아래로 옮겨졌습니다." }

button.keypad: { en: "Keypad", ko: "키패드" }
button.job: { en: "Show the job", ko: "작업 보기" }
button.run: { en: "Run now", ko: "지금 실행" }
button.run_again: { en: "Run again", ko: "다시 실행" }
button.run_anyway: { en: "Run anyway", ko: "그래도 실행" }
button.snooze: { en: "Snooze", ko: "잠시 끄기" }
button.unsnooze: { en: "Ring again", ko: "다시 울리기" }
button.forget: { en: "Forget", ko: "그만 기다리기" }
button.stop: { en: "Stop", ko: "중지" }
button.pause: { en: "Pause", ko: "일시 정지" }
button.resume: { en: "Resume", ko: "재개" }
button.log: { en: "Log", ko: "로그" }

command.pending: { en: "List the prompts that are waiting", ko: "기다리는 질문 목록" }
command.jobs: { en: "List the jobs and their runs", ko: "작업 목록과 다음·최근 실행" }
command.run: { en: "Start a job now", ko: "작업을 지금 실행" }
command.pause: { en: "Skip a job's scheduled runs", ko: "작업의 예약 실행을 일시 정지" }
command.resume:
  en: "Resume a paused job; without a name, the same as /continue"
  ko: "작업의 예약 실행을 재개 (이름이 없으면 /continue)"
command.snooze: { en: "Keep a job's alarms quiet, by default for 8 hours", ko: "작업의 경보를 8시간 또는 이름 뒤에 적은 시간 동안 끄기" }
command.forget: { en: "Stop expecting a job, and end its alarm", ko: "작업을 더 기다리지 않고 경보 끝내기" }
command.stop: { en: "Stop an agent's turn, or a job's run", ko: "에이전트의 턴이나 실행 중인 작업을 중지" }
command.log: { en: "Show the latest decisions, or fetch a job's log", ko: "최근 결정 기록 보기 또는 작업 로그 받기" }
command.rules: { en: "List the rules, and revoke one", ko: "규칙 목록 보기와 철회" }
command.board: { en: "Show all sessions, kept up to date", ko: "모든 세션을 한눈에 보기 (자동 갱신)" }
command.new:
  en: "Start an agent in a folder; -- adds its first message"
  ko: "폴더에서 에이전트 시작 (-- 뒤에 첫 메시지)"
command.continue: { en: "Resume an old conversation", ko: "지난 대화 이어 하기" }
command.history: { en: "Show a session's conversation", ko: "세션의 대화 보기" }
command.usage:
  en: "Show the model, context, cost and limits"
  ko: "모델, 컨텍스트 사용량, 비용과 한도 보기"
command.model: { en: "Choose the agent's model", ko: "에이전트의 모델 고르기" }
command.session: { en: "Show a session's last reply and controls", ko: "세션의 마지막 답변과 제어 버튼 보기" }
command.say: { en: "Send a message to an agent", ko: "에이전트에게 메시지 보내기" }
command.mode: { en: "Show or change the permission mode", ko: "권한 모드 보기 또는 바꾸기" }
command.clear: { en: "Clear the agent's conversation", ko: "에이전트의 대화 지우기" }
command.compact: { en: "Compact the agent's conversation", ko: "에이전트의 대화 압축" }
command.agent: { en: "Pass on any of the agent's own commands", ko: "에이전트의 자체 명령 전달" }
command.screen: { en: "Show a picture of the pane", ko: "패널의 화면을 그림으로 보기" }
command.keys: { en: "Open a keypad for the pane", ko: "키 입력용 키패드 열기" }
command.get: { en: "Fetch a file from the session's folder", ko: "세션 폴더의 파일 받기" }
command.mute: { en: "Keep a session quiet", ko: "세션 알림 끄기" }
command.unmute: { en: "Let a session ring again", ko: "세션 알림 켜기" }
command.close: { en: "End a session, after you confirm", ko: "확인을 거쳐 세션 닫기" }
command.away: { en: "Send cards at once, even while someone types (on or off)", ko: "입력 중이어도 카드를 바로 보내기 (on 또는 off)" }
command.here: { en: "Keep the phone quiet for an hour", ko: "한 시간 동안 휴대폰 알림 줄이기 (자리에 있을 때)" }
command.watch: { en: "Ring once when the command in a pane ends", ko: "패널의 명령이 끝나면 한 번 알리기" }
command.notes: { en: "Search, read and edit the shared notes", ko: "공유 노트 검색·읽기·편집" }
command.memory: { en: "Show and edit what agents remember", ko: "에이전트가 기억하는 내용 보기와 편집" }
command.do: { en: "Run one of your own tools", ko: "직접 등록한 도구 실행" }
command.help: { en: "List the commands", ko: "명령 목록" }
help.title: { en: "Commands", ko: "명령" }
help.sessions:
  en: "A command acts on the session in whose thread you give it, or to whose message you reply. Elsewhere, put the session's name first, or pick one."
  ko: "명령은 입력한 스레드의 세션이나 답장한 메시지의 세션에 적용됩니다. 그 밖에서는 세션 이름을 먼저 적거나 목록에서 고르세요."
help.unknown:
  en: "There is no command /%{name}. /help lists them; /agent %{name} passes it to the agent."
  ko: "/%{name} 명령은 없습니다. /help로 목록을 보세요. 에이전트에게 전달하려면: /agent %{name}"
help.needs:
  en: "Write what it needs after the command: /%{name} …"
  ko: "명령 뒤에 필요한 내용을 적어 주세요: /%{name} …"

jobs.title: { en: "Jobs", ko: "작업" }
jobs.none: { en: "There are no jobs or runs yet.", ko: "아직 작업이나 실행 기록이 없습니다." }
jobs.paused: { en: "paused", ko: "일시 정지됨" }
jobs.next: { en: "next %{time}", ko: "다음 %{time}" }
jobs.last: { en: "last %{time}: %{outcome}", ko: "최근 %{time}: %{outcome}" }
jobs.expected: { en: "expected %{time}", ko: "예상 %{time}" }
jobs.snoozed: { en: "snoozed until %{time}", ko: "%{time}까지 경보 꺼짐" }
jobs.now_snoozed: { en: "%{name} is snoozed until %{time}.", ko: "%{name} 작업의 경보를 %{time}까지 껐습니다." }
jobs.now_ringing: { en: "%{name} rings again.", ko: "%{name} 작업의 경보를 다시 켰습니다." }
jobs.now_forgotten:
  en: "%{name} is forgotten until it runs again."
  ko: "%{name} 작업은 다시 실행될 때까지 기다리지 않습니다."
jobs.started: { en: "Started %{time}", ko: "%{time} 시작" }
jobs.last_started: { en: "Last started %{time}", ko: "최근 시작 %{time}" }
jobs.log: { en: "Log of %{name}: %{outcome}", ko: "%{name} 로그: %{outcome}" }
jobs.starting: { en: "%{name} has started.", ko: "%{name} 작업을 시작했습니다." }
jobs.stopping: { en: "It is being stopped.", ko: "중지하는 중입니다." }
jobs.now_paused: { en: "%{name} is paused.", ko: "%{name} 작업을 일시 정지했습니다." }
jobs.now_resumed: { en: "%{name} follows its schedule again.", ko: "%{name} 작업을 재개했습니다." }
jobs.unknown: { en: "There is no job named %{name}.", ko: "%{name} 작업이 없습니다." }
jobs.not_scheduled:
  en: "%{name} is not a [[job]] of the configuration, so it cannot be paused from here."
  ko: "%{name} 작업은 설정의 [[job]]이 아니어서 여기서 일시 정지할 수 없습니다."
jobs.already_running: { en: "%{name} is already running.", ko: "%{name} 작업이 이미 실행 중입니다." }
jobs.not_running: { en: "That is not running.", ko: "실행 중이 아닙니다." }
jobs.not_stored:
  en: "That applies for now, but could not be stored. Is the disk full?"
  ko: "지금은 적용되었지만 저장하지 못했습니다. 디스크가 가득 찼나요?"
jobs.no_log: { en: "There is no log for that.", ko: "로그가 없습니다." }
jobs.private:
  en: "Its folder is left out by [exclude]. Read the log with panetap jobs log."
  ko: "[exclude]로 제외된 폴더입니다. 로그는 panetap jobs log로 확인하세요."
jobs.has_run:
  en: "The job has run since this button appeared, so nothing was started. Use /jobs to get a new button."
  ko: "이 버튼이 표시된 뒤에 작업이 실행되어 다시 시작하지 않았습니다. /jobs에서 새 버튼을 쓰세요."
jobs.overlap:
  en: "Its last run is still going. Runs are skipped until that one ends."
  ko: "지난 실행이 아직 진행 중입니다. 끝날 때까지 예약 실행을 건너뜁니다."

run.running: { en: "running for %{time}", ko: "%{time}째 실행 중" }
run.succeeded: { en: "✅ succeeded in %{time}", ko: "✅ %{time} 만에 성공" }
run.replied: { en: "✅ the agent finished in %{time}", ko: "✅ 에이전트가 %{time} 만에 완료" }
run.failed: { en: "❌ failed with status %{status} after %{time}", ko: "❌ %{time} 뒤 상태 %{status}(으)로 실패" }
run.agent_error:
  en: "❌ the agent reached a usage limit or an API error"
  ko: "❌ 에이전트가 사용 한도나 API 오류로 멈춤"
run.agent_interrupted:
  en: "❌ the agent stopped without a reply: it was refused or interrupted"
  ko: "❌ 에이전트가 거부되거나 중단되어 답 없이 멈춤"
run.not_started: { en: "❌ could not be started", ko: "❌ 시작하지 못함" }
run.agent_exited:
  en: "❌ the agent exited before its turn was over, with status %{status}"
  ko: "❌ 에이전트가 답을 마치기 전에 상태 %{status}(으)로 종료"
run.deadline:
  en: "❌ over its deadline, and stopped after %{time} (status 124)"
  ko: "❌ 기한을 넘겨 %{time} 뒤 중지 (상태 124)"
run.unanswered:
  en: "❌ nobody answered by its deadline: refused and stopped after %{time} (status 124)"
  ko: "❌ 기한까지 답이 없어 거부하고 %{time} 뒤 중지 (상태 124)"
run.stopped: { en: "stopped by hand after %{time}", ko: "%{time} 뒤 수동으로 중지" }
run.overlapped:
  en: "⚠ skipped, because its last run is still going (status 75)"
  ko: "⚠ 지난 실행이 아직 진행 중이어서 건너뜀 (상태 75)"
run.lost:
  en: "❌ lost: the process that ran it was killed, or the machine went down"
  ko: "❌ 결과 모름: 패널의 panetap 프로세스가 강제 종료되었거나 컴퓨터가 꺼짐"
run.pane_closed:
  en: "❌ its pane was closed, so it was stopped after %{time}, with no question answered"
  ko: "❌ 패널이 닫혀 %{time} 뒤 중지했습니다. 어떤 질문에도 답하지 않았습니다"
run.output_lost:
  en: "❌ the command succeeded, but its output was not written whole (status 125)"
  ko: "❌ 명령은 성공했지만 출력을 온전히 쓰지 못함 (상태 125)"
run.binary_log:
  en: "The output is binary, but shares its file with the errors, which makes it a text log. Send the errors elsewhere: take out `2>&1`."
  ko: "출력이 바이너리인데 오류와 같은 파일을 써서 텍스트 로그로 처리됐습니다. `2>&1`을 빼서 오류를 다른 곳으로 보내세요."
run.unread:
  en: "The output was not read to its end."
  ko: "출력을 받는 쪽에서 끝까지 읽지 않았습니다."

alarm.stalled: { en: "⚠ stalled: no output for %{time}", ko: "⚠ 멈춤: %{time} 동안 출력 없음" }
alarm.waits_for_input:
  en: "⚠ waits for input, and shows no question. Was its input empty? /keys has Ctrl-D, which ends the input."
  ko: "⚠ 질문 없이 입력을 기다리는 중입니다. 입력이 비어 있었나요? /keys의 Ctrl-D로 입력을 끝낼 수 있습니다."
alarm.uncertain_turn:
  en: "⚠ the agent looks idle, but nothing shows that its turn has ended. It is left running."
  ko: "⚠ 에이전트가 쉬는 것처럼 보이지만 턴이 끝났다는 근거가 없어 그대로 둡니다."
alarm.missed:
  en: "⚠ missed runs while the bridge was down or asleep: %{count}, the first at %{time}"
  ko: "⚠ 브리지가 꺼져 있거나 컴퓨터가 절전 중일 때 놓친 실행: %{count}회, 처음은 %{time}"
alarm.catching_up: { en: "One run starts now.", ko: "지금 한 번 실행합니다." }
alarm.not_started: { en: "⚠ missed a run", ko: "⚠ 실행을 놓침" }
alarm.earlier: { en: "Earlier runs with something to report: %{count}", ko: "이 밖에 보고할 이전 실행: %{count}회" }
alarm.repeats: { en: "%{count} times in %{time}", ko: "%{time} 동안 %{count}회" }
alarm.output_is_data:
  en: "Its output went to a file or a pipe, so it is not shown here."
  ko: "출력이 파일이나 파이프로 가서 여기에는 표시하지 않습니다."
alarm.flaps:
  en: "It keeps failing and recovering, so you are not alerted every time."
  ko: "실패와 복구를 반복하고 있어 매번 울리지는 않습니다."
alarm.is_well: { en: "✅ Its last run has succeeded.", ko: "✅ 최근 실행은 성공했습니다." }
alarm.recovered: { en: "✅ recovered", ko: "✅ 복구됨" }
alarm.total: { en: "Alarms in the last %{time}: %{count}", ko: "지난 %{time} 동안의 경보: %{count}회" }
alarm.replaced: { en: "A newer alarm is further down.", ko: "새 경보가 아래에 있습니다." }
alarm.forgotten: { en: "This job has been forgotten.", ko: "이 작업은 더 이상 지켜보지 않습니다." }
alarm.overdue:
  en: "⚠ overdue: the run that was expected at %{time} has not come"
  ko: "⚠ 지연: %{time}에 예정된 실행이 시작되지 않음"
alarm.expects: { en: "Expected: %{when}", ko: "예상 주기: %{when}" }
alarm.still_going: { en: "Its last run is still going.", ko: "지난 실행이 아직 진행 중입니다." }
alarm.unwatched:
  en: "The bridge was down at that time, so it cannot tell whether the machine was asleep."
  ko: "그때 브리지가 꺼져 있어, 컴퓨터가 절전 중이었는지는 알 수 없습니다."
alarm.asleep:
  en: "💤 These did not run, because the machine was asleep or off"
  ko: "💤 컴퓨터가 절전 중이거나 꺼져 있어 실행되지 않은 작업"
alarm.was_due: { en: "%{name}: due at %{time}", ko: "%{name}: %{time} 예정" }
alarm.slow:
  en: "🐢 far slower than usual: %{time}, where %{usual} is usual"
  ko: "🐢 평소보다 훨씬 느림: %{time} (평소 %{usual})"
alarm.unheard: { en: "⏰ This went wrong during quiet hours", ko: "⏰ 방해 금지 시간에 생긴 문제" }
digest.title: { en: "Jobs in the last %{time}", ko: "지난 %{time} 동안의 작업" }
digest.line: { en: "%{name}: ✅ %{successes} · ❌ %{troubles}", ko: "%{name}: ✅ %{successes} · ❌ %{troubles}" }
digest.failing: { en: "still failing", ko: "아직 실패 중" }
digest.empty: { en: "No job has run.", ko: "실행된 작업이 없습니다." }

repeat.unknown:
  en: "%{name} cannot be run again from here: its command is not stored."
  ko: "%{name} 작업의 명령이 남아 있지 않아 여기서 다시 실행할 수 없습니다."
repeat.secret:
  en: "%{name} cannot be run again from here: its command may hold a secret, so it was not stored."
  ko: "%{name} 작업은 명령에 비밀 값이 있을 수 있어 저장하지 않았으므로 여기서 다시 실행할 수 없습니다."
repeat.input:
  en: "%{name} cannot be run again from here: its caller gave it input, which is not stored."
  ko: "%{name} 작업은 호출한 쪽에서 받은 입력을 저장하지 않으므로 여기서 다시 실행할 수 없습니다."
repeat.unfaithful:
  en: "%{name} cannot be run exactly as before. Nothing was started."
  ko: "%{name} 작업을 똑같이 다시 실행할 수 없습니다. 아무것도 시작하지 않았습니다."
repeat.variables:
  en: "These variables were not stored, and would be unset: %{names}"
  ko: "다음 환경 변수는 저장하지 않아 비어 있게 됩니다: %{names}"
repeat.output:
  en: "Its output went to a file or a pipe, and would be thrown away."
  ko: "출력이 파일이나 파이프로 갔으며, 이번에는 버려집니다."
repeat.files:
  en: "Its caller left further files open for it, as with 3> file, and they would be missing."
  ko: "호출한 쪽이 3> file처럼 열어 준 파일이 있었으며, 이번에는 없습니다."
repeat.partial:
  en: "This run differed from the original, so the job's alarm stays as it is."
  ko: "똑같이 다시 실행한 것이 아니어서 작업의 경보는 그대로 둡니다."

tool.jobs: { en: "Jobs", ko: "작업" }
tool.stop: { en: "Stop", ko: "중지" }
tool.mode: { en: "Mode", ko: "모드" }
tool.history: { en: "History", ko: "대화 기록" }
tool.model: { en: "Model", ko: "모델" }
tool.screen: { en: "Screen", ko: "화면" }
tool.keys: { en: "Keypad", ko: "키패드" }
button.new: { en: "New session", ko: "새 세션" }
button.away: { en: "I am away", ko: "자리 비움" }
button.here: { en: "I am back", ko: "돌아옴" }
button.mute: { en: "Mute", ko: "알림 끄기" }
button.unmute: { en: "Unmute", ko: "알림 켜기" }
button.close: { en: "Close", ko: "닫기" }
button.prompt: { en: "Show the prompt", ko: "질문 보기" }
button.withdraw: { en: "Withdraw", ko: "보내기 취소" }
button.put_away: { en: "Put away", ko: "키패드 닫기" }

board.title: { en: "Sessions: %{count}", ko: "세션: %{count}개" }
board.empty: { en: "No agent is running.", ko: "실행 중인 에이전트가 없습니다." }
board.more: { en: "%{count} more are on the local page.", ko: "나머지 %{count}개는 로컬 페이지에 있습니다." }
board.queued: { en: "%{count} queued", ko: "대기 메시지 %{count}개" }
board.muted: { en: "muted", ko: "알림 꺼짐" }
span.seconds: { en: "%{seconds}s", ko: "%{seconds}초" }
span.minutes: { en: "%{minutes}m", ko: "%{minutes}분" }
span.hours: { en: "%{hours}h", ko: "%{hours}시간" }
span.both: { en: "%{hours}h%{minutes}m", ko: "%{hours}시간 %{minutes}분" }

badge.needs_input: { en: "🔴 needs input", ko: "🔴 입력 필요" }
badge.unread: { en: "🟢 done, unread", ko: "🟢 완료, 읽지 않음" }
badge.unreachable: { en: "⚠ unreachable", ko: "⚠ 연결 안 됨" }
badge.running: { en: "🔵 running", ko: "🔵 실행 중" }
badge.idle: { en: "⚪ idle", ko: "⚪ 쉬는 중" }
away.on:
  en: "You are away: cards come at once, whoever is typing. /away off ends that."
  ko: "자리 비움: 누가 입력 중이어도 카드를 바로 보냅니다. /away off로 끝냅니다."
away.off:
  en: "Welcome back. While you type in tmux, cards wait before they ring."
  ko: "돌아오셨군요. tmux에서 입력하는 동안에는 카드 알림을 잠시 미룹니다."
away.here:
  en: "You are here for the next hour: tmux tells you of prompts, and they ring only after three minutes. /away ends that."
  ko: "앞으로 한 시간 동안 자리에 있는 것으로 봅니다. 질문은 tmux에서 알리고, 3분이 지나야 울립니다. /away로 끝냅니다."
reply.unread:
  en: "🟢 Its reply came %{time} ago, and is still unread."
  ko: "🟢 %{time} 전에 온 답변을 아직 읽지 않았습니다."
jump.nothing: { en: "panetap: nothing is waiting for you", ko: "panetap: 기다리는 질문이 없습니다" }
jump.elsewhere:
  en: "panetap: %{name} waits in another tmux: %{place}"
  ko: "panetap: %{name} 패널이 다른 tmux에서 기다립니다: %{place}"

watch.on: { en: "Watching. It rings once when the command here ends.", ko: "지켜보는 중입니다. 여기의 명령이 끝나면 한 번 울립니다." }
watch.off: { en: "It is no longer watched.", ko: "더 이상 지켜보지 않습니다." }
watch.ended: { en: "🔔 The command has ended.", ko: "🔔 명령이 끝났습니다." }
watch.gone:
  en: "🔔 The command has ended with its pane, or that pane is now left out."
  ko: "🔔 명령이 패널과 함께 끝났거나, 그 패널이 감시에서 제외되었습니다."
watch.nothing: { en: "Nothing is running here, so there is nothing to watch.", ko: "여기서 실행 중인 것이 없어 지켜볼 것이 없습니다." }
watch.none: { en: "No command is running in any matching pane.", ko: "명령을 실행 중인 패널이 없습니다." }
button.watch: { en: "Watch", ko: "끝나면 알리기" }
button.unwatch: { en: "Stop watching", ko: "그만 지켜보기" }

offer.cancel: { en: "Cancel", ko: "취소" }

session.which: { en: "/%{name}: which session?", ko: "/%{name}: 어느 세션인가요?" }
session.which_agent: { en: "Which agent is this message for?", ko: "어느 에이전트에게 보낼까요?" }
session.none: { en: "There is no session for that. /new starts one.", ko: "해당하는 세션이 없습니다. /new로 시작하세요." }
session.unknown:
  en: "There is no session named %{name}. /board lists them."
  ko: "%{name} 세션이 없습니다. /board에서 확인하세요."
session.ended:
  en: "That session has ended. Nothing was sent. /board lists the others."
  ko: "그 세션은 끝났습니다. 아무것도 보내지 않았습니다. /board에서 다른 세션을 확인하세요."
session.unseen:
  en: "That session has ended, or its machine is unreachable. Nothing was sent. /board shows which."
  ko: "그 세션은 끝났거나 해당 컴퓨터에 연결할 수 없습니다. 아무것도 보내지 않았습니다. /board에서 확인하세요."
session.over: { en: "This session has ended.", ko: "이 세션이 끝났습니다." }
session.died:
  en: "⚠ The agent has ended in the middle of a turn."
  ko: "⚠ 에이전트가 턴 도중에 종료되었습니다."
session.muted:
  en: "Muted: its prompts arrive without a sound, and its replies stay on the board."
  ko: "알림을 껐습니다. 질문은 소리 없이 오고, 답변은 보드에서 볼 수 있습니다."
session.unmuted: { en: "Unmuted. It rings again.", ko: "알림을 다시 켰습니다." }
session.close: { en: "Close this session?", ko: "이 세션을 닫을까요?" }
session.close_note:
  en: "Its pane ends, with everything that runs in it."
  ko: "패널과 그 안에서 실행 중인 모든 것이 끝납니다."
session.close_would_answer:
  en: "Not closed. Its question is asked behind ssh, a container or sudo, where closing could count as an empty answer. Answer it first, or press Ctrl-C with /keys."
  ko: "닫지 않았습니다. ssh, 컨테이너 또는 sudo 너머에서 묻고 있어서, 닫으면 빈 답으로 처리될 수 있습니다. 먼저 답하거나 /keys로 Ctrl-C를 누르세요."
session.closed: { en: "The session is closed.", ko: "세션을 닫았습니다." }
session.not_closed: { en: "⚠ The pane is still there: tmux has not responded.", ko: "⚠ 패널이 아직 남아 있습니다. tmux가 응답하지 않습니다." }
session.how: { en: "Reply to this message to write to the agent.", ko: "이 메시지에 답장하면 에이전트에게 전달됩니다." }
session.as_answer: { en: "Send it as the answer", ko: "답으로 보내기" }
session.as_reason: { en: "Refuse, and say this", ko: "거부하고 이 말 전하기" }
session.as_message: { en: "Queue it as a message", ko: "메시지로 대기열에 넣기" }

voice.heard:
  en: "🎙 This is what was heard. It goes to the agent as a message, and answers no prompt."
  ko: "🎙 이렇게 들었습니다. 에이전트에게 메시지로 가며, 질문에 답하지는 않습니다."
voice.send: { en: "Send", ko: "보내기" }
voice.no_command:
  en: "Voice notes need a program that turns them into text. Set `command` under [voice] in the configuration; docs/voice.md has one for whisper.cpp. Nothing was sent."
  ko: "음성 메시지를 쓰려면 글로 바꿀 프로그램이 필요합니다. 설정의 [voice]에 `command`를 적으세요. docs/voice.md에 whisper.cpp 예시가 있습니다. 아무것도 보내지 않았습니다."
voice.no_agent:
  en: "🎙 This is what was heard, but no agent is there to take it. Nothing was sent."
  ko: "🎙 이렇게 들었지만 받을 에이전트가 없습니다. 아무것도 보내지 않았습니다."
voice.empty:
  en: "The transcription gave no text. Nothing was sent. %{errors}"
  ko: "음성에서 글을 얻지 못했습니다. 아무것도 보내지 않았습니다. %{errors}"
voice.failed:
  en: "The transcription failed (%{status}). Nothing was sent. %{errors}"
  ko: "음성을 글로 바꾸지 못했습니다 (%{status}). 아무것도 보내지 않았습니다. %{errors}"
voice.timed_out:
  en: "The transcription timed out after %{time}, and was stopped. Nothing was sent. `timeout` under [voice] gives it longer."
  ko: "음성 변환이 %{time} 안에 끝나지 않아 중지했습니다. 아무것도 보내지 않았습니다. [voice]의 `timeout`으로 늘릴 수 있습니다."
voice.too_long:
  en: "The transcription gave more text than a message can hold. Nothing was sent."
  ko: "음성 변환 결과가 메시지에 담기에 너무 깁니다. 아무것도 보내지 않았습니다."

new.agent: { en: "Which agent?", ko: "어느 에이전트인가요?" }
new.folder: { en: "Start %{agent} in which folder?", ko: "%{agent}을(를) 어느 폴더에서 시작할까요?" }
new.other_folder: { en: "For another folder, write /new %{agent} FOLDER.", ko: "다른 폴더는 /new %{agent} 폴더 형식으로 적으세요." }
new.no_roots:
  en: "/new has no folders to start in. List some in `roots` under [sessions]."
  ko: "/new에 쓸 폴더가 없습니다. [sessions]의 `roots`에 폴더를 적으세요."
new.no_agents:
  en: "No agent was found on the bridge's PATH. Add an [[agent]] to the configuration."
  ko: "브리지의 PATH에서 에이전트를 찾지 못했습니다. 설정에 [[agent]]를 추가하세요."
new.no_folder:
  en: "There is no folder %{folder} under the configured roots. /new lists some."
  ko: "설정의 `roots` 아래에 %{folder} 폴더가 없습니다. /new로 목록을 보세요."
new.make_folder:
  en: "There is no folder %{folder} yet. Make it, and start %{agent} there?"
  ko: "%{folder} 폴더가 아직 없습니다. 만들고 그곳에서 %{agent}을(를) 시작할까요?"
new.not_made: { en: "The folder could not be made", ko: "폴더를 만들지 못했습니다" }
new.failed:
  en: "%{agent} ended as soon as it had started. Run its command at the terminal to see why."
  ko: "%{agent}이(가) 시작하자마자 끝났습니다. 터미널에서 명령을 실행해 원인을 확인하세요."
new.started: { en: "%{agent} has started.", ko: "%{agent}을(를) 시작했습니다." }
new.how_headless: { en: "It runs headless (without its usual screen). To watch it at the terminal:", ko: "화면 없이 실행됩니다. 터미널에서 지켜보려면:" }
new.how: { en: "To join it at the terminal:", ko: "터미널에서 이어 가려면:" }

mode.ask: { en: "ask", ko: "묻기" }
mode.edits: { en: "accept edits", ko: "편집 수락" }
mode.plan: { en: "plan", ko: "계획" }
mode.auto: { en: "auto", ko: "자동" }
mode.other: { en: "unknown", ko: "알 수 없음" }
mode.now: { en: "Mode: %{mode}", ko: "모드: %{mode}" }
mode.wanted: { en: "Change the mode to %{mode}", ko: "모드를 %{mode}(으)로 바꾸기" }
mode.unknown: { en: "The modes are ask, edits, plan and auto.", ko: "모드는 ask, edits, plan, auto 중 하나입니다." }

reply.done: { en: "The turn has ended.", ko: "턴이 끝났습니다." }
reply.so_far:
  en: "The agent waits for its subagents. So far, it says:"
  ko: "에이전트가 하위 에이전트를 기다리고 있습니다. 지금까지의 답변:"
reply.error: { en: "⚠ The turn has ended in an error.", ko: "⚠ 턴이 오류로 끝났습니다." }
reply.cut:
  en: "The start of this reply is no longer on the screen."
  ko: "앞부분은 더 이상 화면에 없습니다."

input.busy:
  en: "⏳ Queued until the agent is idle."
  ko: "⏳ 에이전트가 하던 일을 마칠 때까지 대기합니다."
input.working:
  en: "⏳ Queued until the agent is idle. You can also send it now, while the agent works."
  ko: "⏳ 에이전트가 하던 일을 마칠 때까지 대기합니다. 작업 중에 바로 보낼 수도 있습니다."
input.urgent: { en: "⏳ Sending as soon as the input box is free.", ko: "⏳ 입력란이 비는 대로 보냅니다." }
input.unseen_question:
  en: "✋ Not sent yet. The agent has asked something since you wrote this, and would take it for your answer."
  ko: "✋ 아직 보내지 않았습니다. 이 메시지를 쓴 뒤에 에이전트가 질문을 했고, 이것을 답으로 받아들일 수 있습니다."
reply.holds_message:
  en: "A message that you wrote earlier could be taken for the answer. It waits for your tap on its own card."
  ko: "앞서 쓴 메시지가 답으로 받아들여질 수 있어, 그 카드에서 누를 때까지 보내지 않습니다."
input.asking:
  en: "⏳ Queued: the agent is asking something. To answer it, use its card."
  ko: "⏳ 대기 중: 에이전트가 질문하고 있습니다. 답하려면 그 카드를 쓰세요."
input.draft:
  en: "⏳ Queued: there is a draft in the input box, and it is left alone."
  ko: "⏳ 대기 중: 입력란에 쓰다 만 글이 있어 건드리지 않습니다."
input.keypad:
  en: "⏳ Queued until the keypad is put away."
  ko: "⏳ 키패드를 닫을 때까지 대기합니다."
input.no_box:
  en: "⏳ Queued until the agent shows its input box."
  ko: "⏳ 에이전트의 입력란이 보일 때까지 대기합니다."
input.submitted: { en: "✅ Delivered.", ko: "✅ 전달했습니다." }
input.in_mode: { en: "✅ The mode is now: %{mode}", ko: "✅ 현재 모드: %{mode}" }
input.other_mode:
  en: "⚠ Could not switch to that mode. The screen shows: %{mode}"
  ko: "⚠ 그 모드로 바꾸지 못했습니다. 화면에 보이는 모드: %{mode}"
input.withdrawn: { en: "Withdrawn.", ko: "보내기를 취소했습니다." }
input.ended: { en: "⚠ Not sent: the agent has ended.", ko: "⚠ 보내지 않음: 에이전트가 끝났습니다." }
input.masked:
  en: "⚠ Not sent: it held a secret, which is not stored across a restart. Send it again."
  ko: "⚠ 보내지 않음: 비밀 값이 들어 있어 재시작 전에 저장하지 않았습니다. 다시 보내세요."
input.stray_text:
  en: "⚠ Not sent: this agent takes that command only without text."
  ko: "⚠ 보내지 않음: 이 에이전트는 그 명령 뒤에 글을 받지 않습니다."
input.not_stored:
  en: "⚠ Not sent: it could not be stored. Is the disk full?"
  ko: "⚠ 보내지 않음: 저장하지 못했습니다. 디스크가 가득 찼나요?"
input.unsubmitted:
  en: "⚠ Pasted, but the screen does not show that it was submitted. It may still be in the input box."
  ko: "⚠ 붙여 넣었지만 제출된 것을 확인하지 못했습니다. 아직 입력란에 있을 수 있습니다."
input.unconfirmed:
  en: "⚠ Unconfirmed: it may or may not have arrived, and it will not be sent again."
  ko: "⚠ 확인되지 않음: 전달되었는지 알 수 없으며, 다시 보내지 않습니다."
input.stopped: { en: "✅ The turn is stopped.", ko: "✅ 턴을 중지했습니다." }
input.not_working: { en: "The agent is not working. Nothing was sent.", ko: "에이전트가 작업 중이 아닙니다. 아무것도 보내지 않았습니다." }
input.not_stopped: { en: "⚠ Could not confirm that the turn has stopped.", ko: "⚠ 턴이 중지된 것을 확인하지 못했습니다." }

keypad.title: { en: "Keypad", ko: "키패드" }
outcome.put_away: { en: "The keypad is put away.", ko: "키패드를 닫았습니다." }
outcome.restless:
  en: "The keypad is put away: the screen keeps changing. /close ends the pane."
  ko: "화면이 계속 바뀌어 키패드를 닫았습니다. 패널을 끝내려면 /close를 쓰세요."
outcome.no_effect:
  en: "Pressed %{answer}; the screen has not changed."
  ko: "%{answer} 키를 눌렀지만 화면이 바뀌지 않았습니다."
screen.title: { en: "The screen", ko: "화면" }
screen.no_fonts:
  en: "Shown as text: this machine lacks a font for it."
  ko: "필요한 글꼴이 이 컴퓨터에 없어 텍스트로 표시합니다."
screen.cut: { en: "Only its lower left part fits.", ko: "왼쪽 아랫부분만 표시합니다." }

file.no_session:
  en: "Send a file in its session's thread, or as a reply to one of its messages. It was not saved."
  ko: "파일은 세션의 스레드에 보내거나 그 세션의 메시지에 답장으로 보내세요. 저장하지 않았습니다."
file.too_large: { en: "A file can be at most %{limit} MB.", ko: "파일은 %{limit} MB까지 가능합니다." }
file.not_fetched: { en: "The file could not be downloaded: %{cause}", ko: "파일을 내려받지 못했습니다: %{cause}" }
file.not_saved: { en: "The file could not be saved in the session's inbox", ko: "파일을 세션의 받은 파일함에 저장하지 못했습니다" }
file.not_found:
  en: "There is no file %{path} within the session's folder."
  ko: "세션 폴더 안에 %{path} 파일이 없습니다."
file.private: { en: "That file is private, so it does not leave this machine.", ko: "그 파일은 이 컴퓨터 밖으로 보내지 않습니다." }
file.holds_secret:
  en: "That file holds a secret that cannot be masked, so it was not sent."
  ko: "가릴 수 없는 비밀 값이 들어 있어 파일을 보내지 않았습니다."
file.masked: { en: "Secrets in it are masked.", ko: "파일 안의 비밀 값은 가렸습니다." }
file.unattached: { en: "⚠ The bot may not attach files here. Use the local page.", ko: "⚠ 봇이 여기에 파일을 첨부할 수 없습니다. 로컬 페이지를 쓰세요." }

refusal.asking:
  en: "The agent is asking something: answer or cancel on its card. Nothing was sent."
  ko: "에이전트가 질문하고 있습니다. 그 카드에서 답하거나 취소하세요. 아무것도 보내지 않았습니다."
refusal.no_agent:
  en: "No agent runs in that pane, and text is never typed into a shell. Nothing was sent."
  ko: "그 패널에는 에이전트가 없고, 셸에는 글을 입력하지 않습니다. 아무것도 보내지 않았습니다."
refusal.busy:
  en: "Something else is being typed there. Try again in a moment."
  ko: "다른 내용을 입력하는 중입니다. 잠시 뒤에 다시 해 보세요."
refusal.turn_is_over:
  en: "That turn is over. Nothing was sent."
  ko: "그 턴은 이미 끝났습니다. 아무것도 보내지 않았습니다."
refusal.queue_full:
  en: "%{limit} messages are queued already. This one was not added."
  ko: "이미 %{limit}개가 대기 중이어서 이 메시지는 넣지 않았습니다."
refusal.long_message:
  en: "A message can be at most %{limit} characters long. Send it as a file."
  ko: "메시지는 %{limit}자까지 보낼 수 있습니다. 파일로 보내세요."
refusal.no_such_mode: { en: "This agent has no mode “%{mode}”.", ko: "이 에이전트에는 “%{mode}” 모드가 없습니다." }
refusal.not_queued: { en: "That is no longer in the queue.", ko: "더 이상 대기열에 없습니다." }
refusal.is_it_the_answer:
  en: "A question is open here. Is this your answer? Then tap a button on its card, or reply to the card. Nothing was sent."
  ko: "여기에 열린 질문이 있습니다. 그 답이라면 카드의 버튼을 누르거나 카드에 답장해 주세요. 아무것도 보내지 않았습니다."
refusal.late_edit:
  en: "This edit came too late, and changed nothing. Send the correction as a new message."
  ko: "수정이 너무 늦어 반영되지 않았습니다. 고친 내용을 새 메시지로 보내 주세요."
refusal.unfit_edit:
  en: "This edit could not be applied, so the message was withdrawn. Send it again as it should be."
  ko: "수정을 반영할 수 없어 메시지 보내기를 취소했습니다. 원하는 내용으로 다시 보내 주세요."
refusal.too_soon:
  en: "That tap did nothing: this button had only just appeared. Read the card, and tap again."
  ko: "방금 나타난 버튼이라 눌러도 반영하지 않았습니다. 카드를 읽고 다시 눌러 주세요."
refusal.unreadable:
  en: "The bot cannot read that. Mention it in your message, or use /say; or switch on Message Content Intent in Discord's Developer Portal."
  ko: "봇이 그 메시지를 읽을 수 없습니다. 봇을 멘션하거나 /say를 쓰세요. 또는 Discord 개발자 포털에서 Message Content Intent를 켜세요."
refusal.no_text:
  en: "panetap reads text, photos and files, and cannot read this kind of message. Nothing was sent. Write it as plain text."
  ko: "panetap은 글, 사진, 파일만 읽을 수 있어 이 종류의 메시지는 읽지 못합니다. 아무것도 보내지 않았습니다. 일반 텍스트로 써 주세요."
file.not_uploaded:
  en: "⚠ The file did not get through: the upload failed or took too long. Ask again, or use the local page."
  ko: "⚠ 파일을 보내지 못했습니다. 업로드가 실패했거나 너무 오래 걸렸습니다. 다시 요청하거나 로컬 페이지를 쓰세요."

agent.permission: { en: "Allow %{tool}?", ko: "%{tool} 사용을 허용할까요?" }
agent.plan: { en: "Go ahead with this plan?", ko: "이 계획대로 진행할까요?" }
agent.leave_sandbox:
  en: "Allow %{tool} with wider rights, outside its sandbox?"
  ko: "%{tool}을(를) 샌드박스 밖에서 더 넓은 권한으로 허용할까요?"
agent.change_rights:
  en: "Allow %{tool} to change the agent's own permissions?"
  ko: "%{tool}이(가) 에이전트 자신의 권한 설정을 바꾸도록 허용할까요?"
rules.any_arguments:
  en: "Allows every later call of %{tool} in %{folder}, with any arguments."
  ko: "%{folder}에서 %{tool} 호출을 인수와 상관없이 앞으로 모두 허용합니다."
rules.any_file:
  en: "Allows %{tool} on any file in %{folder} that is not hidden."
  ko: "%{folder} 안의 숨김 파일이 아닌 모든 파일에 %{tool} 사용을 허용합니다."
rules.command:
  en: "Allows the command “%{command}” in %{folder}."
  ko: "%{folder}에서 “%{command}” 명령을 허용합니다."
rules.file:
  en: "Allows %{tool} on %{path}, for agents in %{folder}."
  ko: "%{folder}의 에이전트가 %{path}에 %{tool} 도구를 사용하는 것을 허용합니다."
agent.allow: { en: "Allow", ko: "허용" }
agent.allow_session: { en: "Allow for this session", ko: "이 세션에서 허용" }
agent.allow_always: { en: "Always allow in this folder", ko: "이 폴더에서 항상 허용" }
agent.says: { en: "A message from the agent", ko: "에이전트의 메시지" }
note.irreversible: { en: "⚠ Irreversible: this cannot be taken back.", ko: "⚠ 되돌릴 수 없는 작업입니다." }
note.confirm_extra:
  en: "The program may have wanted only the last key, and another would then answer its next question. Confirm only if it still waits."
  ko: "프로그램이 마지막 키만으로 답을 받았을 수 있고, 그러면 더 보내는 키는 다음 질문에 답하게 됩니다. 아직 기다리고 있을 때만 확인하세요."
note.confirm_irreversible:
  en: "“%{answer}” cannot be taken back. Tap again to confirm."
  ko: "“%{answer}” 선택은 되돌릴 수 없습니다. 한 번 더 눌러 확인하세요."
note.on_screen: { en: "── On the screen ──", ko: "── 화면에 보이는 내용 ──" }
outcome.handed:
  en: "✅ Answered: %{answer} — by %{who}. If someone answered at the keyboard first, that answer counts."
  ko: "✅ 답변 완료: %{answer} — %{who}. 키보드에서 먼저 답했다면 그 답이 적용됩니다."
outcome.withdrawn:
  en: "Closed: the agent no longer waits for this. No answer was sent from here."
  ko: "닫힘: 에이전트가 더 이상 기다리지 않습니다. 여기서는 답을 보내지 않았습니다."
outcome.chosen: { en: "→ %{answer}", ko: "→ %{answer}" }
outcome.expired: { en: "No longer open.", ko: "더 이상 열려 있지 않습니다." }
outcome.message_withdrawn: { en: "Withdrawn.", ko: "보내기를 취소했습니다." }
outcome.forgotten:
  en: "Closed: panetap has restarted, and does not store text that holds a secret. Nothing was sent, so send it again."
  ko: "닫힘: panetap이 다시 시작되었고, 비밀 값이 든 글은 저장하지 않습니다. 아무것도 보내지 않았으니 다시 보내 주세요."
outcome.perhaps_run:
  en: "⚠ Unconfirmed: panetap stopped just as this was chosen. Check whether it was done."
  ko: "⚠ 확인되지 않음: 선택하는 순간에 panetap이 멈췄습니다. 실행되었는지 확인해 주세요."
outcome.restarted:
  en: "Closed: panetap has restarted. If the agent still waits, a new card follows."
  ko: "닫힘: panetap이 다시 시작되었습니다. 에이전트가 아직 기다리면 새 카드가 옵니다."
refusal.scope:
  en: "Your access does not cover that. Nothing was done."
  ko: "권한 범위를 벗어난 요청입니다. 아무것도 하지 않았습니다."

rules.title: { en: "Rules: %{count}", ko: "규칙: %{count}개" }
rules.configured:
  en: "The rules in the block are from the configuration, and are changed there."
  ko: "상자 안의 규칙은 설정 파일에 있으며 거기서 바꿉니다."
rules.more: { en: "panetap rules lists %{count} more.", ko: "나머지 %{count}개는 panetap rules로 확인하세요." }
rules.for_session: { en: "for one session", ko: "한 세션에서만" }
rules.always: { en: "until it is revoked", ko: "철회할 때까지" }
rules.revoked: { en: "This rule is revoked.", ko: "이 규칙을 철회했습니다." }
rules.unknown: { en: "That rule is no longer there.", ko: "그 규칙은 이미 없습니다." }
button.revoke: { en: "Revoke %{number}", ko: "%{number}번 철회" }
service.rule: { en: "a rule", ko: "규칙" }

audit.title: { en: "The latest questions and decisions", ko: "최근 질문과 결정" }
audit.empty: { en: "Nothing has been asked yet.", ko: "아직 기록이 없습니다." }
audit.open: { en: "Still open.", ko: "아직 열려 있습니다." }
audit.message: { en: "A message to the agent", ko: "에이전트에게 보낸 메시지" }
audit.command: { en: "A command", ko: "명령" }
audit.decision:
  en: "→ %{answer} — by %{who}; sent: %{sent}; observed: %{outcome}"
  ko: "→ %{answer} — %{who}; 보낸 것: %{sent}; 결과: %{outcome}"

command.diff: { en: "Page through what the last turn changed", ko: "마지막 턴이 바꾼 내용 보기" }
command.undo: { en: "Undo the last turn, after a preview", ko: "미리 본 뒤 마지막 턴 되돌리기" }
tool.diff: { en: "Diff", ko: "변경 내용" }
button.files: { en: "Files", ko: "파일 목록" }
button.note: { en: "Note…", ko: "의견…" }
button.undo: { en: "Undo", ko: "되돌리기" }
button.undo_turn: { en: "Undo turn", ko: "턴 되돌리기" }
button.undo_everything:
  en: "Undo the others too"
  ko: "나머지도 되돌리기"
button.undo_file: { en: "Undo file", ko: "파일 되돌리기" }
button.undo_hunk: { en: "Undo hunk", ko: "이 부분 되돌리기" }
button.redo: { en: "Take it back", ko: "되돌리기 취소" }
button.confirm_undo: { en: "Undo these changes", ko: "이대로 되돌리기" }

turn.changed: { en: "The turn has changed files", ko: "턴이 파일을 바꿨습니다" }
turn.not_undoable: { en: "⚠ This turn cannot be undone: %{cause}.", ko: "⚠ 이 턴은 되돌릴 수 없습니다: %{cause}." }
turn.home: { en: "a home folder gets no checkpoints", ko: "홈 폴더에는 체크포인트를 만들지 않습니다" }
turn.off: { en: "checkpoints are off", ko: "체크포인트가 꺼져 있습니다" }
turn.no_checkpoint: { en: "its first checkpoint was not finished", ko: "시작 체크포인트를 끝내지 못했습니다" }
turn.too_slow: { en: "a checkpoint took over %{limit} seconds", ko: "체크포인트가 %{limit}초를 넘겼습니다" }
turn.too_many: { en: "the folder has over %{limit} files", ko: "폴더의 파일이 %{limit}개를 넘습니다" }
turn.too_large: { en: "the folder has over %{limit} MB of new files", ko: "폴더의 새 파일이 %{limit} MB를 넘습니다" }
turn.too_much: { en: "git's output is over the limit of %{limit} MB", ko: "git의 출력이 한도인 %{limit} MB를 넘습니다" }
turn.left_out:
  en: "⚠ Undo leaves out files that are over %{limit} MB, unreadable, ignored, moved in from elsewhere, or changed only in its permissions: %{paths}"
  ko: "⚠ 되돌릴 수 없음 (%{limit} MB 초과, 읽을 수 없음, 무시된 파일, 다른 곳에서 옮겨 옴, 또는 권한만 바뀜): %{paths}"
turn.vanished:
  en: "⚠ Gone, and in no checkpoint: %{paths}. An undo cannot bring these back, so it leaves alone the new files that may have been made from them."
  ko: "⚠ 사라졌고 체크포인트에도 없음: %{paths}. 되살릴 수 없으므로, 이것으로 만들었을 수 있는 새 파일은 그대로 둡니다."
turn.apart:
  en: "Left alone by an undo, since they are not known to be the agent's work or may be an only copy: %{paths}"
  ko: "에이전트의 작업인지 알 수 없거나 유일한 사본일 수 있어 되돌릴 때 그대로 둡니다: %{paths}"
turn.cut_short:
  en: "⚠ Its end was not reported. Files that an interrupted command has changed may be listed separately."
  ko: "⚠ 턴의 끝이 보고되지 않았습니다. 중단된 명령이 바꾼 내용은 따로 표시될 수 있습니다."
turn.unreported:
  en: "it has no checkpoint, because panetap did not hear of its start in time"
  ko: "시작 보고를 제때 받지 못해 체크포인트가 없습니다"
turn.no_room:
  en: "the state folder's disk has no room for a checkpoint"
  ko: "상태 폴더의 디스크에 체크포인트를 저장할 공간이 없습니다"
turn.company:
  en: "⚠ It may hold changes by these sessions, which worked here at the same time: %{others}"
  ko: "⚠ 같은 시간에 여기서 작업한 다음 세션의 변경이 섞였을 수 있습니다: %{others}"
turn.forgotten: { en: "That turn is no longer kept.", ko: "그 턴은 더 이상 보관하지 않습니다." }

diff.turn: { en: "The turn of %{time}", ko: "%{time}의 턴" }
diff.head: { en: "Changes since the last commit", ko: "마지막 커밋 이후의 변경" }
diff.totals: { en: "Files changed: %{count} (+%{added} −%{removed})", ko: "바뀐 파일: %{count}개 (+%{added} −%{removed})" }
diff.more: { en: "… and %{count} more", ko: "… 외 %{count}개" }
diff.new: { en: "new", ko: "새 파일" }
diff.deleted: { en: "deleted", ko: "삭제" }
diff.mode: { en: "new mode", ko: "파일 모드 변경" }
diff.binary: { en: "binary", ko: "바이너리" }
diff.apart:
  en: "not known to be the agent's"
  ko: "에이전트의 작업인지 불확실"
diff.hunk: { en: "Hunk %{number} of %{count}, lines %{first}–%{last}", ko: "%{count}곳 중 %{number}번째, %{first}–%{last}행" }
diff.page: { en: "Page %{number} of %{count}", ko: "%{count}쪽 중 %{number}쪽" }
diff.cut: { en: "Long lines are cut. The patch has them whole.", ko: "긴 줄은 잘랐습니다. 전체는 패치에 있습니다." }
diff.too_large: { en: "The patch is too large to attach.", ko: "패치가 너무 커서 첨부하지 못했습니다." }
diff.closed: { en: "This diff is closed. /diff opens it again.", ko: "변경 내용 보기를 닫았습니다. /diff로 다시 여세요." }
diff.needs_hooks:
  en: "No turn of this session has been reported. Undo needs the hooks. Install them with: panetap hook install"
  ko: "이 세션에서 보고된 턴이 없습니다. 훅을 설치하면 되돌릴 수 있습니다: panetap hook install"
diff.no_turn: { en: "No finished turn of this session has changed a file.", ko: "이 세션의 끝난 턴 가운데 파일을 바꾼 것이 없습니다." }
diff.no_repository: { en: "This folder is in no git repository.", ko: "이 폴더는 git 저장소에 속하지 않습니다." }
diff.note_on_lines: { en: "About `%{path}`, lines %{first}-%{last}:", ko: "`%{path}` %{first}-%{last}행에 대해:" }
diff.note_on_file: { en: "About `%{path}`:", ko: "`%{path}` 파일에 대해:" }

undo.ask_turn: { en: "Undo the turn of %{time}?", ko: "%{time}의 턴을 되돌릴까요?" }
undo.ask_file: { en: "Undo this file of the turn of %{time}?", ko: "%{time}의 턴에서 이 파일을 되돌릴까요?" }
undo.ask_hunk: { en: "Undo this hunk of the turn of %{time}?", ko: "%{time}의 턴에서 이 부분을 되돌릴까요?" }
undo.ask_redo: { en: "Take back the undo of %{time}?", ko: "%{time}의 되돌리기를 취소할까요?" }
undo.done: { en: "Undone. The agent is told with your next message.", ko: "되돌렸습니다. 다음 메시지와 함께 에이전트에게 알립니다." }
undo.redone: { en: "Taken back. The agent is told with your next message.", ko: "되돌리기를 취소했습니다. 다음 메시지와 함께 에이전트에게 알립니다." }
undo.nothing: { en: "There is nothing to change: that is undone already.", ko: "바꿀 내용이 없습니다. 이미 되돌려져 있습니다." }
undo.nothing_of_agent:
  en: "Nothing of the agent's own work in this turn is left to undo."
  ko: "이 턴에서 되돌릴 에이전트의 작업이 남아 있지 않습니다."
undo.ask_everything:
  en: "Undo all that changed during the turn of %{time}, including what may be your own work?"
  ko: "%{time} 턴 동안 바뀐 모든 것을, 직접 한 작업일 수 있는 것까지 되돌릴까요?"
undo.other_branch:
  en: "That turn began on %{from}, and the checkout is now on %{to}. Nothing was written. Switch back to %{from} to undo it."
  ko: "그 턴은 %{from}에서 시작했는데 지금 체크아웃은 %{to}입니다. 파일은 바꾸지 않았습니다. 되돌리려면 %{from}(으)로 돌아가세요."
undo.new_branch:
  en: "⚠ The turn began on %{from}. This writes files on %{to}, and stays on that branch."
  ko: "⚠ 턴은 %{from}에서 시작했습니다. 파일은 %{to}에 쓰며, 브랜치는 바꾸지 않습니다."
undo.running:
  en: "A turn is running in this checkout: %{session}. Nothing was written."
  ko: "이 체크아웃에서 턴이 진행 중입니다: %{session}. 파일은 바꾸지 않았습니다."
undo.void:
  en: "The files have changed since the preview. Nothing was written."
  ko: "미리 본 뒤에 파일이 바뀌었습니다. 아무것도 되돌리지 않았습니다."
undo.unsaved:
  en: "%{path} is too large or cannot be read, so it cannot be saved first. Nothing was written."
  ko: "%{path} 파일이 너무 크거나 읽을 수 없어 미리 저장하지 못합니다. 파일은 바꾸지 않았습니다."
undo.conflict:
  en: "Later edits conflict with this undo. Nothing was written."
  ko: "나중에 한 수정과 충돌합니다. 파일은 바꾸지 않았습니다."
undo.conflict_hint: { en: "/diff can undo the other files and hunks one by one.", ko: "나머지 파일과 부분은 /diff에서 하나씩 되돌릴 수 있습니다." }
undo.whole_file:
  en: "(changed, deleted or replaced since, in a way that cannot be merged)"
  ko: "(그 뒤에 병합할 수 없는 방식으로 수정, 삭제 또는 대체됨)"
undo.side_now: { en: "now", ko: "현재" }
undo.side_wanted: { en: "after the undo", ko: "되돌린 뒤" }
undo.failed:
  en: "⚠ An undo stopped partway: %{cause}. Nothing is lost: undo again, or take it back."
  ko: "⚠ 되돌리기가 중간에 멈췄습니다: %{cause}. 잃은 것은 없습니다. 다시 되돌리거나 취소하세요."
undo.crash: { en: "panetap was stopped", ko: "panetap이 중단됨" }
undo.just_changed: { en: "a file has just been changed", ko: "파일이 방금 바뀜" }

worktree.made:
  en: "Another turn holds the checkout, so this has a worktree of its own: %{path}, on the branch %{branch}."
  ko: "다른 턴이 체크아웃을 쓰고 있어 별도 워크트리에서 시작했습니다: %{path}, 브랜치 %{branch}."
worktree.failed:
  en: "Not started: another turn holds the checkout, and no worktree could be made"
  ko: "시작하지 않음: 다른 턴이 체크아웃을 쓰고 있고 워크트리를 만들지 못했습니다"
worktree.kept:
  en: "The worktree of %{branch} stays: it holds work that is not merged."
  ko: "%{branch} 워크트리에 병합하지 않은 작업이 있어 남겨 둡니다."
worktree.shared:
  en: "⚠ This session shares its checkout with another. They can overwrite each other's edits."
  ko: "⚠ 이 세션은 다른 세션과 같은 체크아웃을 씁니다. 서로의 수정을 덮어쓸 수 있습니다."

host.unreachable: { en: "⚠ %{name} is unreachable: %{cause}", ko: "⚠ %{name}에 연결할 수 없습니다: %{cause}" }
host.connecting: { en: "connecting", ko: "연결 중" }
host.silent: { en: "it does not respond", ko: "응답이 없습니다" }
host.failed:
  en: "%{cause}. Try `ssh %{destination}`."
  ko: "%{cause}. `ssh %{destination}` 명령으로 확인해 보세요."
host.unknown_key:
  en: "its host key is not known. Run `ssh %{destination}` once, check the fingerprint, and accept it."
  ko: "호스트 키를 모릅니다. `ssh %{destination}` 명령을 한 번 실행해 지문을 확인하고 수락하세요."
host.changed_key:
  en: "its host key has changed. Run `ssh %{destination}` to see why, and how to replace the old one."
  ko: "호스트 키가 바뀌었습니다. `ssh %{destination}` 명령으로 원인과 교체 방법을 확인하세요."
host.denied:
  en: "the login was refused. `ssh %{destination}` must work without a question: load a key with ssh-add."
  ko: "로그인이 거부되었습니다. `ssh %{destination}` 명령으로 아무 입력 없이 접속할 수 있어야 합니다. ssh-add로 키를 등록하세요."
host.no_tmux:
  en: "it needs tmux 3.2 or newer on its PATH, or named by `tmux` under [[host]]"
  ko: "tmux 3.2 이상이 PATH에 있거나 [[host]]의 `tmux`로 지정되어야 합니다"
host.no_files:
  en: "Files and diffs work only for sessions on panetap's own machine. Nothing was sent."
  ko: "파일과 변경 내용은 panetap이 실행 중인 컴퓨터의 세션에서만 쓸 수 있습니다. 아무것도 보내지 않았습니다."

bridge.other_version:
  en: "A process of another version of panetap cannot reach this bridge. If you have upgraded, restart the bridge, and then any agent that was started before."
  ko: "다른 버전의 panetap 프로세스가 이 브리지에 연결하지 못하고 있습니다. 업그레이드했다면 브리지를 다시 시작하고, 그 전에 시작한 에이전트도 다시 시작해 주세요."
config.refused:
  en: "⚠ The changed configuration has a fault. The old one stays in force."
  ko: "⚠ 바뀐 설정에 오류가 있어 이전 설정을 계속 씁니다."
setup.card: { en: "This is a test card from panetap setup.", ko: "panetap setup이 보낸 시험 카드입니다." }
setup.tap: { en: "It works", ko: "잘 됩니다" }
setup.tapped: { en: "✅ Your tap has arrived.", ko: "✅ 버튼 입력을 받았습니다." }

progress.started: { en: "⏳ Working", ko: "⏳ 작업 중" }
progress.working: { en: "⏳ Working for %{time}", ko: "⏳ %{time}째 작업 중" }
progress.asking: { en: "✋ Waiting for your answer", ko: "✋ 답을 기다리는 중" }
progress.done: { en: "✓ Worked for %{time}", ko: "✓ %{time} 동안 작업함" }
progress.cut_short: { en: "■ Cut short after %{time}", ko: "■ %{time} 뒤 중단됨" }
progress.over: { en: "■ Cut short", ko: "■ 중단됨" }
progress.steps: { en: "Steps: %{count}", ko: "%{count}단계" }
progress.subagent: { en: "Subagent at work: %{name}", ko: "작업 중인 하위 에이전트: %{name}" }
progress.todos: { en: "Todos: %{done} of %{count} done", ko: "할 일: %{count}개 중 %{done}개 완료" }
result.title: { en: "✅ %{name} is done.", ko: "✅ %{name} 명령이 끝났습니다." }
result.compacted:
  en: "✅ %{name} is done: the conversation is compacted."
  ko: "✅ %{name} 명령이 끝났습니다. 대화를 압축했습니다."
history.title: { en: "The conversation", ko: "대화 기록" }
history.person: { en: "You", ko: "나" }
history.agent: { en: "The agent", ko: "에이전트" }
history.error: { en: "An error", ko: "오류" }
history.interrupted: { en: "Interrupted", ko: "중단됨" }
history.compacted: { en: "The conversation was compacted here", ko: "여기서 대화를 압축했습니다" }
history.cut:
  en: "The start of this conversation is not shown. It is in the terminal."
  ko: "이 대화의 앞부분은 표시하지 않습니다. 터미널에서 볼 수 있습니다."
history.unknown:
  en: "panetap has no transcript that is certainly this session’s, so this is the last reply on the screen."
  ko: "이 세션의 것이 확실한 대화 기록이 없어, 화면의 마지막 답변을 보여 드립니다."
history.empty: { en: "Nothing has been said yet.", ko: "아직 대화가 없습니다." }
usage.title: { en: "Usage", ko: "사용량" }
usage.model: { en: "Model: %{model}", ko: "모델: %{model}" }
usage.context:
  en: "Context in use: %{used} tokens. The agent has not recorded the size of its window."
  ko: "사용 중인 컨텍스트: %{used}토큰. 에이전트가 컨텍스트 크기는 기록하지 않았습니다."
usage.context_of:
  en: "Context in use: %{used} of %{window} tokens (%{percent}%)"
  ko: "사용 중인 컨텍스트: %{window}토큰 중 %{used}토큰 (%{percent}%)"
usage.cost: { en: "Cost so far: %{cost}", ko: "지금까지의 비용: %{cost}" }
usage.limit: { en: "Limit for %{period}: %{percent}% used", ko: "%{period} 한도: %{percent}% 사용" }
usage.limit_until:
  en: "Limit for %{period}: %{percent}% used, resets %{time}"
  ko: "%{period} 한도: %{percent}% 사용, %{time}에 초기화"
usage.short_percent: { en: "context %{percent}%", ko: "컨텍스트 %{percent}%" }
usage.short_tokens: { en: "%{used} tokens", ko: "%{used}토큰" }
usage.short_limit: { en: "limit %{percent}%", ko: "한도 %{percent}%" }
usage.no_cost:
  en: "The agent has recorded no cost and no limits."
  ko: "에이전트가 비용과 한도를 기록하지 않았습니다."
usage.unknown:
  en: "No figures are known. They come from the agent’s transcript, after its first reply."
  ko: "아직 알려진 수치가 없습니다. 수치는 에이전트가 첫 답변을 한 뒤 대화 기록에서 읽습니다."
model.which: { en: "Which model?", ko: "어느 모델인가요?" }
continue.which: { en: "Continue which conversation?", ko: "어느 대화를 이어 할까요?" }
continue.none:
  en: "There is no old conversation to continue under the configured roots. One that is open is not listed."
  ko: "설정의 `roots` 아래에 이어 할 지난 대화가 없습니다. 열려 있는 대화는 표시하지 않습니다."
continue.left_out:
  en: "Left out because they are open, or may be: %{count}"
  ko: "열려 있거나 열려 있을 수 있어 뺀 대화: %{count}개"
continue.age: { en: "%{time} ago", ko: "%{time} 전" }
continue.is_open:
  en: "That conversation is open elsewhere, or may be. Nothing was started."
  ko: "그 대화는 다른 곳에서 열려 있거나 열려 있을 수 있습니다. 아무것도 시작하지 않았습니다."
continue.gone:
  en: "That conversation cannot be continued from here: its transcript or its folder is gone, or no [[agent]] runs its program."
  ko: "여기서는 그 대화를 이어 할 수 없습니다. 대화 기록이나 폴더가 없어졌거나, 그 프로그램을 실행하는 [[agent]]가 없습니다."
continue.no_root:
  en: "That conversation’s folder is not under `roots` in [sessions]. Nothing was started."
  ko: "그 대화의 폴더가 [sessions]의 `roots` 아래에 없습니다. 아무것도 시작하지 않았습니다."

command.focus:
  en: "Have agents take a goal to a merged pull request"
  ko: "목표 하나를 풀 리퀘스트 병합까지 진행하거나 파이프라인 목록 보기"
service.focus: { en: "a pipeline", ko: "파이프라인" }
focus.title: { en: "Pipelines", ko: "파이프라인" }
focus.none:
  en: "There is no pipeline. /focus GOAL starts one."
  ko: "파이프라인이 없습니다. /focus 목표 형식으로 시작하세요."
focus.started:
  en: "The pipeline has started. Its plan will come as a card."
  ko: "파이프라인을 시작했습니다. 계획이 카드로 옵니다."
focus.which_folder: { en: "In which repository?", ko: "어느 저장소에서 진행할까요?" }
focus.needs_goal:
  en: "Write the goal, as in /focus app -- Add a health route."
  ko: "목표를 적으세요. 예: /focus app -- 상태 확인 경로 추가"
focus.needs_repository: { en: "%{folder} is in no git repository.", ko: "%{folder}은(는) git 저장소가 아닙니다." }
focus.needs_branch:
  en: "The repository needs a branch with a commit, as the base of the pull request."
  ko: "풀 리퀘스트의 기준이 될 브랜치와 커밋이 저장소에 있어야 합니다."
focus.excluded:
  en: "That folder is excluded, so panetap could not follow an agent there."
  ko: "제외된 폴더여서 에이전트를 지켜볼 수 없습니다."
focus.unknown_agent:
  en: "There is no agent %{name}. These are known: %{names}"
  ko: "%{name} 에이전트가 없습니다. 사용할 수 있는 에이전트: %{names}"
focus.unknown: { en: "There is no such pipeline.", ko: "그런 파이프라인이 없습니다." }
focus.already_running:
  en: "A pipeline with this goal is already running in that folder."
  ko: "그 폴더에서 같은 목표의 파이프라인이 이미 진행 중입니다."
focus.too_many:
  en: "%{limit} pipelines are running already. Stop one first."
  ko: "이미 파이프라인 %{limit}개가 진행 중입니다. 먼저 하나를 중지하세요."
focus.cannot_stop_now:
  en: "It is in the middle of a short step. Try again in a moment."
  ko: "짧은 단계를 처리하는 중입니다. 잠시 뒤에 다시 시도하세요."
focus.stop_question: { en: "Stop this pipeline, and close its agents?", ko: "이 파이프라인을 중지하고 에이전트를 닫을까요?" }
focus.stop_note:
  en: "Its branch stays. A pull request stays open, and one that is queued may still be merged."
  ko: "브랜치는 남습니다. 풀 리퀘스트도 열린 채로 남고, 대기열에 있다면 병합될 수 있습니다."
focus.not_stored:
  en: "The state folder cannot be written, so nothing was done."
  ko: "상태 폴더에 쓸 수 없어 아무것도 하지 않았습니다."
focus.no_gh:
  en: "gh is not installed, so no pull request was opened."
  ko: "gh가 설치되어 있지 않아 풀 리퀘스트를 열지 않았습니다."
focus.no_remote:
  en: "The repository has no remote on GitHub, so no pull request was opened."
  ko: "저장소에 GitHub 원격이 없어 풀 리퀘스트를 열지 않았습니다."
focus.session: { en: "Session", ko: "세션" }
focus.place: { en: "Worktree: %{path}", ko: "워크트리: %{path}" }
focus.more: { en: "and %{count} more", ko: "외 %{count}개" }
focus.diff: { en: "All that the pipeline has changed", ko: "파이프라인이 바꾼 모든 내용" }
focus.commands:
  en: "panetap runs these commands after each of the agent's turns."
  ko: "에이전트의 턴이 끝날 때마다 panetap이 이 명령들을 실행합니다."
focus.no_commands:
  en: "⚠ The plan has no command that verifies the work."
  ko: "⚠ 작업을 검증할 명령이 계획에 없습니다."
focus.changed_tests:
  en: "⚠ The agent has changed tests, or files that the checks use: %{paths}"
  ko: "⚠ 에이전트가 테스트나 검증에 쓰이는 파일을 바꿨습니다: %{paths}"
focus.pushes:
  en: "This pushes commit %{commit} as %{branch} to %{url}."
  ko: "커밋 %{commit}을(를) %{url}의 %{branch} 브랜치로 푸시합니다."
focus.unpushed:
  en: "⚠ It also publishes commits of your %{base} that the remote lacks: %{count}"
  ko: "⚠ 원격에 없는 %{base}의 커밋 %{count}개도 함께 공개됩니다."
focus.passed: { en: "Checks that have passed: %{count}", ko: "통과한 검사: %{count}개" }
focus.dismissed_check:
  en: "⚠ This check has not passed, and was dismissed: %{name}"
  ko: "⚠ 통과하지 못했지만 무시한 검사: %{name}"
focus.foreign_commit:
  en: "⚠ Someone else has pushed this commit. The plan's commands have not run on it, and Diff does not show it."
  ko: "⚠ 다른 사람이 푸시한 커밋입니다. 계획의 명령으로 검증하지 않았고, 변경 내용에도 나오지 않습니다."
focus.obstacle:
  en: "⚠ GitHub may refuse the merge. It says: %{state}"
  ko: "⚠ GitHub가 병합을 거부할 수 있습니다. 상태: %{state}"
focus.unseen_comments:
  en: "More comments by non-collaborators, not shown: %{count}"
  ko: "보여 주지 않은 외부인 댓글: %{count}개"
focus.stranger:
  en: "⚠ Its author is not a collaborator, so the agent gets only your own words."
  ko: "⚠ 작성자가 협업자가 아니어서 에이전트에게는 직접 적은 말만 전달합니다."
focus.further: { en: "More to decide after this: %{count}", ko: "남은 항목: %{count}개" }
focus.stage.plan: { en: "Plan", ko: "계획" }
focus.stage.build: { en: "Build", ko: "구현" }
focus.stage.review: { en: "Review", ko: "리뷰" }
focus.stage.pr: { en: "PR", ko: "PR" }
focus.stage.pr_review: { en: "Checks", ko: "검사" }
focus.stage.merge: { en: "Merge", ko: "병합" }
focus.choice.approve: { en: "Approve", ko: "승인" }
focus.choice.change: { en: "Ask for changes…", ko: "수정 요청…" }
focus.choice.fix: { en: "Fix", ko: "고치기" }
focus.choice.dismiss: { en: "Dismiss", ko: "무시" }
focus.choice.ask: { en: "Ask…", ko: "질문…" }
focus.choice.retry: { en: "Retry", ko: "다시 시도" }
focus.choice.instruct: { en: "Instruct…", ko: "지시…" }
focus.choice.stop: { en: "Stop", ko: "중지" }
focus.gate.plan: { en: "Approve this plan?", ko: "이 계획을 승인할까요?" }
focus.gate.finding: { en: "The review has found: %{title}", ko: "리뷰에서 발견한 문제: %{title}" }
focus.gate.check: { en: "A check has not passed: %{title}", ko: "통과하지 못한 검사: %{title}" }
focus.gate.comment: { en: "A comment by %{title}", ko: "%{title}의 댓글" }
focus.gate.publish: { en: "Open this pull request against %{base}?", ko: "%{base} 브랜치로 이 풀 리퀘스트를 열까요?" }
focus.gate.merge: { en: "Merge commit %{commit} into %{base}?", ko: "커밋 %{commit}을(를) %{base}에 병합할까요?" }
focus.status.starting: { en: "⏳ Starting an agent", ko: "⏳ 에이전트 시작 중" }
focus.status.planning: { en: "⏳ The agent is planning", ko: "⏳ 에이전트가 계획하는 중" }
focus.status.building: { en: "⏳ The agent is working", ko: "⏳ 에이전트가 작업 중" }
focus.status.reviewing: { en: "⏳ A second agent is reviewing", ko: "⏳ 다른 에이전트가 리뷰 중" }
focus.status.verifying: { en: "⏳ Running the plan's commands", ko: "⏳ 계획의 명령 실행 중" }
focus.status.publishing: { en: "⏳ Talking to GitHub", ko: "⏳ GitHub와 통신 중" }
focus.status.watching: { en: "⏳ Waiting for the checks", ko: "⏳ 검사를 기다리는 중" }
focus.status.queued: { en: "⏳ Waiting for GitHub to merge", ko: "⏳ GitHub의 병합을 기다리는 중" }
focus.status.asking: { en: "✋ Needs your decision", ko: "✋ 결정을 기다리는 중" }
focus.status.blocked: { en: "✋ Waiting for help", ko: "✋ 도움을 기다리는 중" }
focus.status.stopped_may_merge:
  en: "⚠ Stopped, but the merge is not yet cancelled. If this stays, cancel it on GitHub."
  ko: "⚠ 중지했지만 병합은 아직 취소되지 않았습니다. 이 상태가 계속되면 GitHub에서 취소하세요."
focus.status.merged: { en: "✅ The pull request is merged.", ko: "✅ 풀 리퀘스트가 병합되었습니다." }
focus.status.branch:
  en: "✅ The reviewed work is on the branch %{branch}."
  ko: "✅ 리뷰를 마친 작업이 %{branch} 브랜치에 있습니다."
focus.status.stopped: { en: "■ The pipeline is stopped.", ko: "■ 파이프라인을 중지했습니다." }
focus.blocked.same_failure:
  en: "Blocked: the same failure came twice in a row."
  ko: "막힘: 같은 실패가 두 번 연속 나왔습니다."
focus.blocked.too_many_failures: { en: "Blocked: the verification keeps failing.", ko: "막힘: 검증이 계속 실패합니다." }
focus.blocked.too_many_turns:
  en: "Blocked: the agent has not finished after many turns."
  ko: "막힘: 여러 턴이 지나도 에이전트가 끝내지 못했습니다."
focus.blocked.nothing_changed:
  en: "Blocked: the agent says that it is done, and no file has changed."
  ko: "막힘: 에이전트는 끝났다고 하지만 바뀐 파일이 없습니다."
focus.blocked.too_many_reviews:
  en: "Blocked: the last round's fixes have not been reviewed."
  ko: "막힘: 마지막 수정 내용이 아직 리뷰되지 않았습니다."
focus.blocked.too_many_fixes:
  en: "Blocked: the pull request has reached its limit on rounds of fixes."
  ko: "막힘: 풀 리퀘스트의 수정 횟수를 모두 썼습니다."
focus.blocked.no_report:
  en: "Blocked: the agent's reply has no report that can be used."
  ko: "막힘: 에이전트의 답변에 쓸 수 있는 보고가 없습니다."
focus.blocked.agent_error:
  en: "Blocked: the agent's turn has ended in an error."
  ko: "막힘: 에이전트의 턴이 오류로 끝났습니다."
focus.blocked.agent_ended:
  en: "Blocked: the agent has ended. Retry starts a new one."
  ko: "막힘: 에이전트가 종료되었습니다. 다시 시도하면 새로 시작합니다."
focus.blocked.turn_stopped: { en: "Blocked: the agent's turn was stopped.", ko: "막힘: 에이전트의 턴이 중지되었습니다." }
focus.blocked.not_delivered:
  en: "Blocked: a message may not have reached the agent."
  ko: "막힘: 메시지가 에이전트에게 전달되지 않았을 수 있습니다."
focus.blocked.cut_off:
  en: "Blocked: a restart has interrupted a step. It may or may not have been done."
  ko: "막힘: 재시작으로 단계가 끊겼습니다. 실행됐을 수도, 아닐 수도 있습니다."
focus.blocked.work_failed: { en: "Blocked: a step has failed.", ko: "막힘: 단계가 실패했습니다." }
focus.blocked.pull_closed: { en: "Blocked: the pull request has been closed.", ko: "막힘: 풀 리퀘스트가 닫혔습니다." }
focus.blocked.not_merged:
  en: "Blocked: GitHub has not merged it after a long wait."
  ko: "막힘: 오래 기다렸지만 GitHub가 병합하지 않았습니다."
focus.no_agent_to_ask:
  en: "Use a button to decide. This pipeline has no agent to ask just now."
  ko: "결정은 버튼으로만 내릴 수 있고, 지금은 이 파이프라인에 물어볼 에이전트가 없습니다."
focus.ignored:
  en: "Git ignores these, so they are not pushed, and are deleted with the worktree after the merge: %{paths}"
  ko: "git이 무시하는 파일이어서 푸시되지 않고, 병합 뒤 워크트리와 함께 지워집니다: %{paths}"
focus.unfixed:
  en: "⚠ The agent's last round of fixes has changed no file."
  ko: "⚠ 에이전트의 마지막 수정에서 바뀐 파일이 없습니다."
focus.conflict:
  en: "The work conflicts with commit %{commit}, which someone else has pushed. Instruct the agent to rebase onto it."
  ko: "다른 사람이 푸시한 커밋 %{commit}과(와) 충돌합니다. 그 커밋 위로 리베이스하라고 에이전트에게 지시하세요."
focus.may_still_merge:
  en: "The merge could not be cancelled, so GitHub may still carry it out"
  ko: "병합을 취소하지 못했으므로 GitHub가 그대로 병합할 수 있습니다"
focus.keeps_changing:
  en: "The plan's commands change these files each time, so no commit of them has passed: %{paths}"
  ko: "계획의 명령이 실행될 때마다 이 파일들을 바꿔서 검증을 통과한 커밋이 없습니다: %{paths}"

notes.latest: { en: "The latest notes", ko: "최근 노트" }
notes.found: { en: "Notes with “%{words}”", ko: "“%{words}” 검색 결과" }
notes.none: { en: "No note was found.", ko: "노트를 찾지 못했습니다." }
notes.how:
  en: "/notes WORDS searches. /notes plan.md TEXT adds to that note, or creates it."
  ko: "찾으려면 /notes 검색어, 노트에 덧붙이거나 새로 만들려면 /notes plan.md 내용 형식으로 적으세요."
notes.about:
  en: "%{path} · version %{version} · %{who} · %{time}"
  ko: "%{path} · 버전 %{version} · %{who} · %{time}"
notes.version: { en: "Version %{version}", ko: "버전 %{version}" }
notes.versions_of: { en: "Earlier versions of %{path}", ko: "%{path}의 이전 버전" }
notes.saved: { en: "Saved as version %{version}.", ko: "버전 %{version}(으)로 저장했습니다." }
notes.add: { en: "Add text…", ko: "내용 덧붙이기…" }
notes.replace: { en: "Replace the text…", ko: "내용 바꾸기…" }
notes.take_back: { en: "Take back the last edit", ko: "마지막 편집 되돌리기" }
notes.versions: { en: "Versions", ko: "버전 목록" }
notes.restore: { en: "Restore this version", ko: "이 버전으로 되돌리기" }
notes.delete: { en: "Delete", ko: "삭제" }
notes.delete_question:
  en: "Delete %{path} with all its versions? This cannot be taken back."
  ko: "%{path} 노트를 모든 버전과 함께 삭제할까요? 되돌릴 수 없습니다."
notes.deleted: { en: "%{path} is deleted.", ko: "%{path} 노트를 삭제했습니다." }
notes.has_secret:
  en: "A secret in this note is hidden here, and would be lost if you replaced the text. You can add to the note, or edit it with panetap notes export and import."
  ko: "이 노트의 비밀 값은 여기에서 가려져 있어, 내용을 바꾸면 사라집니다. 내용을 덧붙이거나 panetap notes export와 import로 편집하세요."
notes.not_found: { en: "There is no such note or version.", ko: "그런 노트나 버전이 없습니다." }
notes.exists: { en: "There is a note at %{path} already.", ko: "%{path}에 이미 노트가 있습니다." }
notes.conflict:
  en: "Nothing was saved: %{who} has changed the note, which is now at version %{version}."
  ko: "저장하지 않았습니다. %{who} 쪽에서 노트를 고쳐 지금은 버전 %{version}입니다."
notes.too_large:
  en: "A note has at most %{kb} kB, and its title at most %{title} characters."
  ko: "노트는 %{kb}kB, 제목은 %{title}자까지입니다."
notes.too_many:
  en: "There are %{limit} notes already, which is the limit."
  ko: "노트가 이미 한도인 %{limit}개입니다."
notes.bad_path:
  en: "A path is like wiki/plan.md, with at most %{limit} bytes. No part of it may be empty or start with a dot."
  ko: "경로는 wiki/plan.md 같은 꼴로 %{limit}바이트까지입니다. 비어 있거나 점으로 시작하는 부분은 쓸 수 없습니다."
notes.no_text: { en: "The text is empty.", ko: "내용이 비어 있습니다." }
notes.needs_name: { en: "Give the id or the path of a note.", ko: "노트의 id나 path가 필요합니다." }
notes.is_memory:
  en: "This note is memory. Change it with memory_remember and memory_forget."
  ko: "에이전트의 기억을 담은 노트입니다. memory_remember와 memory_forget으로 고치세요."

memory.title: { en: "What agents remember", ko: "에이전트가 기억하는 내용" }
memory.empty: { en: "Nothing is remembered.", ko: "기억하는 내용이 없습니다." }
memory.for_all: { en: "For every agent", ko: "모든 에이전트용" }
memory.for_agent: { en: "For %{agent}", ko: "%{agent} 전용" }
memory.more:
  en: "%{count} older lines are not shown. /memory WORDS finds them."
  ko: "오래된 %{count}줄은 보이지 않습니다. /memory 검색어로 찾으세요."
memory.add: { en: "Remember something…", ko: "기억 추가…" }
memory.forget: { en: "Forget", ko: "잊기" }
memory.forget_number: { en: "Forget %{number}", ko: "%{number}번 잊기" }
memory.new: { en: "%{agent} has remembered this", ko: "%{agent} 에이전트가 기억한 내용" }
memory.remembered:
  en: "Remembered. Sessions that start from now on are told."
  ko: "기억했습니다. 지금부터 시작하는 세션에 전달됩니다."
memory.forgotten: { en: "Forgotten: %{line}", ko: "잊었습니다: %{line}" }
memory.not_there: { en: "That line is not remembered.", ko: "그런 내용은 기억하고 있지 않습니다." }
memory.ambiguous:
  en: "Nothing was forgotten: %{count} lines match. Name one of them in full."
  ko: "%{count}줄이 일치해 아무것도 지우지 않았습니다. 그중 하나를 그대로 적어 주세요."
memory.too_long:
  en: "A remembered line has at most %{limit} characters. Put longer text in a note."
  ko: "기억 한 줄은 %{limit}자까지입니다. 더 긴 내용은 노트에 적으세요."
memory.too_fast:
  en: "Too many lines have been remembered lately. Try again in a minute."
  ko: "짧은 시간에 기억을 너무 많이 추가했습니다. 1분 뒤에 다시 시도하세요."
memory.secret_like:
  en: "This looks like a secret, so it is not remembered."
  ko: "비밀 값으로 보여 기억하지 않았습니다."

tools.title: { en: "Your tools", ko: "내 도구" }
tools.none:
  en: "No tool is declared for you. On the computer, panetap apps new NAME starts one."
  ko: "쓸 수 있는 도구가 없습니다. 컴퓨터에서 panetap apps new NAME 명령으로 만들 수 있습니다."
tools.more:
  en: "%{count} more are not shown. /do KEY runs any of them."
  ko: "%{count}개는 보이지 않습니다. /do 뒤에 도구의 키를 적어 실행할 수 있습니다."
tools.unknown:
  en: "There is no tool %{key}. /do lists them."
  ko: "%{key} 도구가 없습니다. /do로 목록을 볼 수 있습니다."
tools.not_allowed:
  en: "The tool %{key} is not among those that this agent may use."
  ko: "%{key} 도구는 이 에이전트에 허용되지 않았습니다."
tools.which: { en: "%{title}: which %{name}?", ko: "%{title}: %{name} 값을 고르세요" }
tools.needs_arguments: { en: "%{title} needs arguments", ko: "%{title}: 인수가 필요합니다" }
tools.how:
  en: "Write them as name=value, with quotes around a value that has spaces."
  ko: "이름=값 꼴로 적으세요. 공백이 있는 값은 따옴표로 감쌉니다."
tools.fill: { en: "Fill in…", ko: "입력…" }
tools.bad_input: { en: "The arguments do not fit: %{cause}", ko: "인수가 맞지 않습니다: %{cause}" }
tools.run_question: { en: "Run “%{title}”?", ko: "“%{title}” 도구를 실행할까요?" }
tools.irreversible: { en: "⚠ This cannot be taken back.", ko: "⚠ 되돌릴 수 없습니다." }
tools.started:
  en: "“%{title}” is running. Its result will follow."
  ko: "“%{title}” 실행 중입니다. 끝나면 결과를 보내 드립니다."
tools.done: { en: "“%{title}” is done", ko: "“%{title}” 완료" }
tools.not_done: { en: "“%{title}” has failed", ko: "“%{title}” 실패" }
tools.failed:
  en: "The command has ended with status %{status}."
  ko: "명령이 상태 %{status}(으)로 끝났습니다."
tools.timeout:
  en: "The command was stopped after %{time}. It may have done part of its work."
  ko: "%{time}이(가) 지나 명령을 중지했습니다. 일부는 실행되었을 수 있습니다."
tools.too_much_output:
  en: "The command was stopped, because it printed more than %{mb} MB. It may have done part of its work."
  ko: "출력이 %{mb}MB를 넘어 명령을 중지했습니다. 일부는 실행되었을 수 있습니다."
tools.bad_output:
  en: "The command has run, but its output does not fit its schema: %{cause}"
  ko: "명령은 실행되었지만 출력이 스키마에 맞지 않습니다: %{cause}"
tools.busy:
  en: "Nothing was run: %{count} tools are running already."
  ko: "이미 도구 %{count}개가 실행 중이라 실행하지 않았습니다."
tools.unanswered:
  en: "Nothing was run: the user could not be asked, or the card was closed."
  ko: "사용자에게 묻지 못했거나 카드가 닫혀 실행하지 않았습니다."
tools.refused_app: { en: "An app has a fault, and its tools are off", ko: "앱에 오류가 있어 그 도구를 껐습니다" }
tools.twice: { en: "%{name} is given twice.", ko: "%{name} 값이 두 번 적혀 있습니다." }
tools.ran: { en: "The tool has run.", ko: "도구를 실행했습니다." }
