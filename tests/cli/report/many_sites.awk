# Writes results with `sites` sites (awk -v), whose stacks branch as those of a real program do.
BEGIN {
    srand(1)
    frames = 4000
    printf "{\"format\":1,\"mode\":\"gc\",\"command\":[\"big\"],\"findings\":[],\"frames\":["
    for (i = 0; i < frames; i++)
        printf "%s{\"kind\":\"%s\",\"function\":\"function_%d\"}\n", i ? "," : "",
            i % 5 == 3 ? "managed" : "native", i
    printf "],\"sites\":["
    for (i = 0; i < sites; i++) {
        frame = stack = 0
        for (depth = 10 + int(rand() * 30); depth > 0; depth--) {
            frame = (frame * 7 + 1 + int(rand() ^ 8 * 4)) % frames
            stack = frame "," stack
        }
        hits = int(1 / (rand() + 0.001))
        total += hits
        printf "%s{\"id\":\"%016x\",\"hits\":%d,\"bytes\":%d,\"injections\":%d,\"stack\":[%s]}\n",
            i ? "," : "", i, hits, hits * 24, frame % 3 == 0, stack
    }
    printf "],\"allocations\":%d,\"injections\":1}\n", total
}
