# Plays Nushell's part by hand, for what a script cannot cause: Ctrl-C, and a later version.
plugin use vulkan_matrix
use support.nu *

const SPAN = {start: 0, end: 0}
def text [value: string] { {String: {val: $value, span: $SPAN}} }
def hello [version: string] { {Hello: {protocol: nu-plugin, version: $version, features: []}} }

def einsum [id: int, device: string, spec: string, input: any = Empty] {
    let named = [[{item: device, span: $SPAN} (text $device)] [{item: dtype, span: $SPAN} (text f32)]]
    {Call: [$id {Run: {name: 'vulkan matrix einsum', call: {head: $SPAN, positional: [(text $spec)], named: $named}, input: $input}}]}
}

def answers [] {
    try { open --raw answers | into binary | bytes at 8.. | from msgpack --objects | collect } catch { [] }
}
def answer [id: int] { answers | where $it.CallResponse?.0? == $id | get 0?.CallResponse.1 }

# Sends each record, pauses for each duration, and waits for the answer to each int.
def converse [steps: list] {
    rm --force answers
    $steps | each {|step|
        match ($step | describe) {
            int => { eventually { (answer $step) != null } $'call ($step) was not answered'; 0x[] }
            duration => { sleep $step; 0x[] }
            _ => ($step | to msgpack)
        }
    } | bytes collect | ^$env.PLUGIN --stdio out> answers
}

let device = (vulkan matrix zeros 1 --dtype f32).device
let six = '->; i=4; sum(index(i))'
# Ten million million sines: far more than a second of work.
let endless = '->i; i=1000000; j=10000000; max[j](sin(index(i) * index(j)))'
converse [
    (hello 0.115.1) (einsum 0 $device $six) 0
    (einsum 1 $device $endless) (einsum 2 $device 'i->' {ListStream: {id: 0, span: $SPAN}})
    {Data: [0 {List: {Int: {val: 1, span: $SPAN}}}]} 1sec {Signal: Interrupt} {End: 0} 1 2
    {Signal: Reset} (einsum 3 $device $six) 3 {Call: [4 {Novelty: [1 2]}]} {Novelty: {}} 4 Goodbye
]
[(answer 1).Error.msg (answer 2).Error.msg] | expect ['Operation interrupted' 'Operation interrupted']
(answer 3).PipelineData.Value.0 | expect {Float: [6.0 [0 0]]}
(answer 4).Error.msg | expect 'Unsupported call'

converse [(hello 0.199.0) (einsum 0 $device $six) 0]
(answers).0.Hello.version | expect '0.199.0'
(answer 0).PipelineData.Value.0 | expect {Float: {val: 6.0, span: $SPAN}}
