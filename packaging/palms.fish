# Completion of palms for fish. The rules at the end are generated from its help.

function __palms_wants_verb
    test (count (commandline -opc)) -eq 1
end

function __palms_in -a verb
    set -l words (commandline -opc)
    test "$words[2]" = $verb; and not contains -- -- $words
end

function __palms_in_command_of -a verb
    set -l words (commandline -opc)
    test "$words[2]" = $verb; and contains -- -- $words
end

# Counts the operands before the cursor. The arguments are the flags that take a value.
function __palms_operands
    set -l words (commandline -opc)
    set -l operands
    set -l previous ''
    for word in $words[3..]
        string match -q -- '-*' $word; or contains -- $previous $argv; or set -a operands $word
        set previous $word
    end
    count $operands
end

function __palms_names -a verb
    command palms $verb --names 2>/dev/null
end

function __palms_command
    set -l words (commandline -opc)
    set -e words[1..(contains -i -- -- $words)]
    set -l line (string escape -- $words) (commandline -ct)
    complete -C "$line"
end

complete -c palms -f
# TABLES
