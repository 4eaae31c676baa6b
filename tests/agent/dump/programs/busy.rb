# Allocates, and starts and ends threads, until there is a file named "stop".
def allocate(depth)
  depth.zero? ? (0...500).to_h { |i| [i.to_s, [i]] }.size : allocate(depth - 1)
end

def work
  puts "ready #{Process.pid}"
  until File.exist?("stop")
    threads = [3, 30].map { |depth| Thread.new { allocate(depth) } }
    raise "wrong size" unless allocate(10) == 500 && threads.map(&:value) == [500, 500]
  end
end

$stdout.sync = true
work
puts "ok"
