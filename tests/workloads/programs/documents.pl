# Formats manual pages, and passes their words through several serialisers.
use strict;
use warnings;
use Data::Dumper;
use JSON::PP;
use Pod::Man;
use Pod::Text;

for my $file (map { @INC{qw(Pod/Man.pm Pod/Text.pm JSON/PP.pm)} } 1 .. $ARGV[0]) {
    for my $class (qw(Pod::Text Pod::Man)) {
        my $parser = $class->new;
        $parser->output_string(\my $text);
        $parser->parse_file($file);
        my %lines_of;
        my $line = 0;
        for (split /\n/, $text) {
            $line++;
            push @{ $lines_of{ lc $_ } }, $line for /([a-z]+)/gi;
        }
        my $copy = decode_json(JSON::PP->new->canonical->encode(\%lines_of));
        print scalar(keys %$copy), " ", length(Dumper($copy)), "\n";
    }
}
