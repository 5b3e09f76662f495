#include "tests/support/report_inputs.h"

#include "tests/support/files.h"
#include "tests/support/program.h"

static void put_rows(const char *path, const char *rows, const char *name) {
    const char *text = "";
    for (const char *mark; (mark = strchr(rows, '@')); rows = mark + 1)
        text = format("%s%.*s%s", text, (int)(mark - rows), rows, name);
    put_file(path, format("%s%s", text, rows));
}

void put_report_inputs(const char *name) {
    put_rows("in/sweep/k4.txt",
             "device,k,inner,vectorize,flops\n@,4096,1024,1,2.5\n@,4096,2048,1,4\n", name);
    put_rows("in/sweep/knobs.csv",
             "workload,device,knob,value,legal,correct,cycles,seconds,gops,config,error\n"
             "@,sim,@,1,true,true,200,2e-6,1,,\n@,sim,@,2,true,true,100,1e-6,2,,\n"
             "@,sim,@,4,false,,,,,,@\n@,sim,@,8,true,false,,,,,@\n",
             name);
    put_rows(
        "in/sweep/hw_space.csv",
        "hardware,multipliers,memory_bytes,cycles,seconds,dsp,ram_blocks,board,fits,pareto,error\n"
        "small@,16,4096,9000,9e-5,16,8,@,true,,\nbeaten,64,8192,9500,9.5e-5,64,9,@,true,,\n"
        "large,256,65536,1000,1e-5,256,90,@,false,,\nbroken,4,1024,,,4,2,@,true,,@\n",
        name);
    put_rows("in/search/results.csv",
             "search,benchmark,scaled_size,size,baseline_size\n"
             "@,@,1,8,8\n@,@,4,2,8\n@,other,4,2,8\n",
             name);
    put_rows("in/search/curves.csv",
             "search,benchmark,seed,trial,size,baseline_size\n"
             "@,@,1,1,16,8\n@,@,1,9,8,8\n@,@,2,1,4,8\n@,@,2,9,2,8\n",
             name);
    put_rows("in/modules.json", "{\"module\": \"@\", \"insn_count\": 1234, \"@\": 0.5}\n", name);
    put_rows(
        "in/gate.json",
        "{\"workload\": \"@\", \"device\": \"@\", \"correct\": false, \"error\": \"@\"}\n"
        "{\"workload\": \"late\", \"device\": \"rtl\", \"run_config\": \"@\", \"correct\": true, "
        "\"seconds\": 0.003, \"change\": 0.5, \"slower\": true, \"config\": \"@\"}\n",
        name);
    const char *layer = format("dense:name=%s,batch=4,in_channels=64,out_channels=64 -d sim", name);
    tilerig(0, format("tune %s --tuner random --trials 6 --log in/t.log -q -j 1", layer));
    put_file("in/run.json",
             tilerig(0, format("run %s --index 0 --trace in/trace.json --json", layer)).out);
}
