// Stands for Google's module. Like that one, it imports DMA_BUF in the way that Linux 6.13 dropped.
#include <linux/dma-buf.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

static long import(struct file *file, unsigned int command, unsigned long fd)
{
	return PTR_ERR_OR_ZERO(dma_buf_get(fd));
}

static const struct file_operations operations = {.owner = THIS_MODULE, .unlocked_ioctl = import};
static struct miscdevice helper = {
	.minor = MISC_DYNAMIC_MINOR, .name = "dmabuf_import_helper", .fops = &operations};

module_misc_device(helper);
MODULE_IMPORT_NS(DMA_BUF);
MODULE_DESCRIPTION("A stand-in");
MODULE_LICENSE("Dual MIT/GPL");
