# Puts text that would end a script, a string, a line or a terminal's patience in every field.
"</script><img src=x onerror=\"document.title='run'\">]]>&amp;;\n\u001b[2J\u009b\uffff%s" as $text
| .command += [$text]
| .frames[] |= (.function += $text | .file += $text | .module += $text)
| .sites[].end += $text
| .findings[] |= (.output += $text | .dump += $text | .replay += $text
                  | .injections[].action += $text)
