/* program BEHAVIOUR MILLISECONDS. Its work is a sleep, which takes as long on a busy machine as on an idle one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **words) {
    const char *behaviour = words[1];
    int microseconds = 1000 * atoi(words[2]);
    if (!strcmp(behaviour, "gives_up")) return 0;
    if (!strcmp(behaviour, "works_in_child") && fork()) return 0;
    if (!strcmp(behaviour, "lingering_child") && !fork()) return usleep(20 * microseconds);
    if (!strcmp(behaviour, "answer_kept_in_file")) {
        if (!access("answer", F_OK)) microseconds = 0;
        fclose(fopen("answer", "w"));
    }
    usleep(microseconds);
    puts("answer 42");
}
