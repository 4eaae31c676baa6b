# Blocks, after printing each thread's traceback as "TID FUNCTION LINE", innermost first.
$stdout.sync = true
ARRIVED = Queue.new

def report
  caller_locations.each { |at| puts "#{Thread.current.native_thread_id} #{at.label} #{at.lineno}" }
end

def stay(action)
  report; action.call; sleep 600
end

def descend(depth)
  depth.zero? ? stay(-> { ARRIVED << 1 }) : [depth - 1].each { |less| descend(less) }
end

[0, 3].each do |depth|
  Thread.new { descend(depth) }
  ARRIVED.pop
end
stay(-> { puts "ready #{Process.pid}" })
