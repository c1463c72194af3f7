_version: 2

button.approve: { en: "Approve", ko: "승인" }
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

answer.password: { en: "a password", ko: "비밀번호" }
answer.nothing: { en: "nothing ticked", ko: "선택 없음" }
ask_text: { en: "Reply to this message with your text.", ko: "이 메시지에 답장으로 내용을 적어 주세요." }

service.discord: { en: "Discord", ko: "Discord" }
service.telegram: { en: "Telegram", ko: "Telegram" }
service.page: { en: "the local page", ko: "로컬 페이지" }
service.command: { en: "the command line", ko: "명령줄" }

fallback.question:
  en: "This pane is waiting, but its screen could not be read."
  ko: "이 창이 입력을 기다리고 있지만 화면을 해석하지 못했습니다."
fallback.keys:
  en: "Approve presses %{approve}. Deny presses %{deny}. Check on the screen what that will do."
  ko: "승인은 %{approve} 키를, 거부는 %{deny} 키를 누릅니다. 그 키가 무엇을 하는지 화면에서 확인하세요."

note.attached:
  en: "Too long for one message: the attached file has all of it."
  ko: "메시지 하나에 담기에는 깁니다. 전체 내용은 첨부 파일에 있습니다."
note.hidden:
  en: "⚠ Part of this is hidden: the terminal does not show all of it."
  ko: "⚠ 일부가 가려져 있습니다. 터미널에 전체 내용이 보이지 않습니다."
note.typed: { en: "Already typed: %{text}", ko: "이미 입력된 내용: %{text}" }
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
  en: "Closed: the pane is gone. No answer was sent from here."
  ko: "닫힘: 창이 사라졌습니다. 여기서는 답을 보내지 않았습니다."
outcome.unconfirmed:
  en: "⚠ Unconfirmed: the screen does not show that the key was taken, and it will not be sent again. If the prompt is still open, a new card follows."
  ko: "⚠ 확인되지 않음: 키가 입력되었는지 화면에서 확인하지 못했고, 다시 보내지 않습니다. 질문이 아직 열려 있으면 새 카드가 옵니다."
outcome.not_stored:
  en: "⚠ Not sent: the answer could not be stored. Is the disk full?"
  ko: "⚠ 보내지 않음: 답을 저장하지 못했습니다. 디스크가 가득 찼나요?"
outcome.interrupted:
  en: "⚠ Not sent: tmux or this machine stalled."
  ko: "⚠ 보내지 않음: tmux나 컴퓨터가 멈춰 있었습니다."
outcome.changed:
  en: "⚠ Not sent: the screen had changed."
  ko: "⚠ 보내지 않음: 화면이 바뀌었습니다."
outcome.typing:
  en: "⚠ Not sent: someone has typed in that pane."
  ko: "⚠ 보내지 않음: 누군가 그 창에 입력했습니다."
outcome.unseen_tick:
  en: "⚠ Not sent: a row that you had not seen is ticked. Check the list and submit again."
  ko: "⚠ 보내지 않음: 보이지 않던 항목이 선택되어 있습니다. 목록을 확인하고 다시 제출하세요."
outcome.out_of_reach:
  en: "⚠ Not sent: the pane does not take that answer from the keyboard."
  ko: "⚠ 보내지 않음: 그 창에 키보드로 이 답을 입력할 수 없습니다."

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
refusal.confirm_flag:
  en: "That grants more than one request, or covers a hidden part: add --confirm. Nothing was sent."
  ko: "이번 요청 이후나 가려진 부분에도 적용됩니다. --confirm을 붙이세요. 아무것도 보내지 않았습니다."
refusal.unclear:
  en: "Which option do you mean? Reply with a number from 1 to %{count} or a label, or use the buttons. Nothing was sent."
  ko: "어느 선택지인가요? 1부터 %{count}까지의 번호나 선택지 이름으로 답장하거나 버튼을 누르세요. 아무것도 보내지 않았습니다."
refusal.unclear_multi:
  en: "Which options do you mean? Reply with numbers from 1 to %{count}, as in 1 3, or use the buttons. Nothing was sent."
  ko: "어느 선택지인가요? 1 3처럼 1부터 %{count}까지의 번호로 답장하거나 버튼을 누르세요. 아무것도 보내지 않았습니다."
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

page.lang: { en: "en", ko: "ko" }
page.empty: { en: "Nothing is waiting for you.", ko: "기다리는 질문이 없습니다." }
page.live: { en: "live", ko: "연결됨" }
page.offline: { en: "not connected", ko: "연결 끊김" }
page.send: { en: "Send", ko: "보내기" }
page.failed:
  en: "panetap did not respond. Check the card before you tap again."
  ko: "panetap이 응답하지 않았습니다. 다시 누르기 전에 카드를 확인하세요."
page.earlier: { en: "Earlier", ko: "지난 질문" }
