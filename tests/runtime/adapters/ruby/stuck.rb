# Threads that wait for locks. The argument names the scene.
require 'monitor'

def start(name, &work)
  Thread.new(&work).tap { |thread| thread.name = name }
end

# Each thread takes a spare mutex and one of the locks, and then waits for the next lock.
def locks
  ring = [Mutex.new, Monitor.new, Mutex.new]
  seated = 0
  ring.zip(ring.rotate).each_with_index do |(own, other), seat|
    start("stuck at a long and narrow tablé #{seat}") do
      own.synchronize do
        Mutex.new.lock
        seated += 1
        sleep 0.001 until seated == ring.size
        other.synchronize {}
      end
    end
  end
  start('idle reader') { Queue.new.pop }
end

# The call blocks, and keeps the GVL.
def gvl
  require 'fiddle'
  pause = Fiddle::Function.new(Fiddle::Handle::DEFAULT['pause'], [], Fiddle::TYPE_INT, need_gvl: true)
  start('stuck waiter') { loop { sleep 0.001 } }
  Thread.current.name = 'stuck holder'
  sleep 0.01
  loop { pause.call }
end

puts "ready #{Process.pid}"
$stdout.flush
send(ARGV[0])
sleep 600
