#include <linux/module.h>

static int count = 2;
module_param(count, int, 0);

static int __init greet(void) {
  pr_info("greeter: loaded %d\n", ++count);
  return 0;
}
module_init(greet);
MODULE_LICENSE("Dual MIT/GPL");
