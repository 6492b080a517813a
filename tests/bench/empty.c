/* What it costs merely to start a program that is linked as slurmbox is. */
int
main(void)
{
	return 0;
}
