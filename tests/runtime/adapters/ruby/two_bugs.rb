require 'ext'
# A thread of its own leaves no stale copy of an object on this one's stack.
def apart(&block) = Thread.new { block.call && nil }.join
apart { prepare('a') }
abort 'CORRUPT' unless double('x') == 'xx' && greet == 'hello a'
apart { prepare('b') }
abort 'CORRUPT' unless double('y') == 'yy' && greet == 'hello b'
apart { remember(double('bye')) }
abort 'CORRUPT' unless double('z') == 'zz' && recall == 'byebye'
puts 'ok'
