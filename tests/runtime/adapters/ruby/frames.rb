# Reaches the probe through each kind of frame, in the place that the argument names.
require 'probe'
trap('TERM', 'SYSTEM_DEFAULT') # the probe never returns to Ruby

# From Ruby 3.4 a label also has the method's class, which stackshake leaves out.
def print_backtrace
  caller_locations.each do |frame|
    puts "#{frame.label.sub(/[A-Z][\w:]*[#.]/, '')} #{frame.path} #{frame.lineno}"
  end
  $stdout.flush
end

def größe
  { key: 1 }.each_pair do
    catch(:never) { halt }
  end
end

# Lines that lie past the first block of Ruby's table.
eval "def long\n#{"@filler = [1, 2].size\n" * 400}größe\nend", binding, 'made up.rb', 7

def outer
  call_back { long }
end

case ARGV[0]
when 'main' then outer
when 'thread' then Thread.new { outer }.join
when 'fiber' then Fiber.new { outer }.resume
when 'fork' then Thread.new { Process.wait(fork { outer }) }.join
end
